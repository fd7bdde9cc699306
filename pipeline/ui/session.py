"""What the server remembers between requests. All that must last is in the project folder."""

from ..api.check_forms import CheckForms
from ..api.checks import Check
from ..api.jobs import Job, Outcome


class Session:
    """A check has at most one job. `notices` say why a check's last entry wasn't taken, by field."""

    def __init__(self) -> None:
        self.forms = CheckForms()
        self.jobs: dict[Check, Job] = {}
        self.notices: dict[Check, dict[str, str]] = {}

    def refusal(self, check: Check) -> Outcome | None:
        """Gives the outcome of the last run, if that run was refused."""
        outcome = self.jobs[check].outcome if check in self.jobs else None
        return outcome if outcome and outcome.problems else None

    def end_job(self, check: Check) -> None:
        if job := self.jobs.pop(check, None):
            job.close()

    def close(self) -> None:
        for check in list(self.jobs):
            self.end_job(check)
        self.forms.close()
