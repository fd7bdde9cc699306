"""The pages, and what each button does."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from flask import (
    Blueprint,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue as Page

from ..api.checks import Check, Choices, KillgateError, Slot, explained_os_errors
from ..api.jobs import Job, describe_fault
from ..api.project_folder import confined_input
from ..api.setup import Answer, Question
from ..api.typed_matrix import matrix_csv
from ..api.workbooks import TEMPLATES, blank_workbook
from ..common.language import LANGUAGE_NAMES, speak, tr
from .sections import FormSection, arrange
from .session import Session

UPLOAD_BYTES = 10**9
_MOST_TYPED_CLASSES = 20
_SHOWN_RESULTS = 5
_MATRIX_FILE = "matrix.csv"
# A report runs its own script. In a sandbox, that script can't reach these pages.
_REPORT_POLICY = "sandbox allow-scripts allow-modals allow-downloads; frame-ancestors 'self'"

pages = Blueprint("pages", __name__)


def _session() -> Session:
    session: Session = current_app.extensions["session"]
    return session


def _go_to(page: str, check: Check, **values: Any) -> Page:
    return redirect(url_for(f".{page}", name=check.name, **values), 303)


@contextmanager
def _noticed(check: Check, field: str) -> Iterator[None]:
    """Shows a refusal in the block beside a field, the next time that the check is shown."""
    try:
        with explained_os_errors():
            yield
    except KillgateError as error:
        _session().notices[check] = {field: str(error)}


def _keep(check: Check, choices: Choices) -> None:
    """A run of other answers must never be saved. A refusal stays, since she is working on it."""
    if choices.paths != check.choices().paths or not _session().refusal(check):
        _session().end_job(check)
    check.keep(choices)


@pages.route("/", methods=["GET", "POST"])
def home() -> Page:
    name, problem = request.form.get("name", ""), ""
    if request.method == "POST":
        try:
            return _go_to("questions", Check.create(name))
        except KillgateError as error:
            problem = str(error)
    return render_template(
        "home.html",
        checks=[(check, next(check.results(), None)) for check in Check.all()],
        name=name,
        problem=problem,
        templates=TEMPLATES,
        folder=Path.cwd(),
    )


@pages.post("/language")
def choose_language() -> Page:
    for language in LANGUAGE_NAMES:
        if language == request.form["language"]:
            speak(language)
    back, start = request.referrer or "", url_for(".home", _external=True)
    return redirect(back if back.startswith(start) else start, 303)


@pages.get("/templates/<kind>.xlsx")
def template(kind: str) -> Page:
    chosen = TEMPLATES.get(kind) or abort(404)
    content = io.BytesIO(blank_workbook(chosen))
    return send_file(content, as_attachment=True, download_name=f"{tr(chosen.title)}.xlsx")


@pages.get("/checks/<name>/")
def questions(name: str) -> Page:
    check, session = Check.open(name), _session()
    choices, refusal = check.choices(), session.refusal(check)
    notices = session.notices.pop(check, {})
    sections: list[FormSection] = []
    form, problems = None, []
    # Whatever goes wrong, she must still be able to choose other files.
    try:
        with explained_os_errors():
            form = session.forms.form(check)
    except KillgateError as error:
        problems = error.problems
    except Exception as error:
        problems = [describe_fault(error)]
    if form:
        refusals = refusal.problems if refusal else []
        sections, problems = arrange(form, choices.answers, refusals, notices)
    return render_template(
        "questions.html",
        check=check,
        choices=choices,
        form=form,
        sections=sections,
        problems=problems,
        notices=notices,
        refusal=refusal,
        has_run=check in session.jobs and not refusal,
        results=list(check.results()),
        shown_results=_SHOWN_RESULTS,
        upload_bytes=UPLOAD_BYTES,
    )


@pages.post("/checks/<name>/place")
def place(name: str) -> Page:
    return {"place": Check.open(name).place_for(request.form["name"])}


@pages.put("/checks/<name>/files")
def upload(name: str) -> Page:
    check = Check.open(name)
    return {"path": check.add_file(request.args["place"], request.args["name"], request.stream)}


@pages.post("/checks/<name>/input")
def choose_input(name: str) -> Page:
    check = Check.open(name)
    slots: dict[str, Slot] = {slot: slot for slot in get_args(Slot)}
    slot, choices = slots.get(request.form["slot"]) or abort(404), check.choices()
    with _noticed(check, f"slot.{slot}"):
        if "forget" in request.form or not request.form["value"].strip():
            choices.paths.pop(slot, None)
        else:
            choices.paths[slot] = confined_input(request.form["value"])
        _keep(check, choices)
    return _go_to("questions", check)


@pages.post("/checks/<name>/answer")
def answer(name: str) -> Page:
    check = Check.open(name)
    choices, form = check.choices(), _session().forms.form(check)
    asked = {question.name: question for question in form.questions} if form else {}
    # Only a question that is being asked is known to be a path or not.
    if question := asked.get(request.form["question"]):
        with _noticed(check, question.name):
            if "forget" in request.form:
                choices.answers.pop(question.name, None)
            else:
                choices.answers[question.name] = _given_answer(question)
            _keep(check, choices)
    return _go_to("questions", check)


def _given_answer(question: Question) -> Answer:
    if question.takes_a_list:
        values = request.form.getlist("value")
        if 0 < (raised := request.form.get("raise", 0, int)) < len(values):
            values.insert(raised - 1, values.pop(raised))
        return values
    text = request.form.get("value", "")
    return confined_input(text) if question.kind == "path" and text.strip() else text


@pages.post("/checks/<name>/forget")
def forget_answers(name: str) -> Page:
    check = Check.open(name)
    _keep(check, check.choices().model_copy(update={"answers": {}}))
    return _go_to("questions", check)


@pages.route("/checks/<name>/matrix", methods=["GET", "POST"])
def matrix(name: str) -> Page:
    check, problem = Check.open(name), ""
    choices = check.choices()
    classes = request.form.getlist("class") or choices.matrix_classes
    size = min(max(len(classes) + request.form.get("grow", 0, int), 2), _MOST_TYPED_CLASSES)
    classes = [*classes, "", ""][:size]
    places = range(len(classes))
    cells = [[request.form.get(f"cell-{row}-{col}", "") for col in places] for row in places]
    if request.method == "POST" and "grow" not in request.form:
        try:
            content = io.BytesIO(matrix_csv(classes, cells))
        except KillgateError as error:
            problem = str(error)
        else:
            path = check.add_file(check.place_for(_MATRIX_FILE), _MATRIX_FILE, content)
            _keep(
                check,
                Choices(paths={"labels": path}, answers=choices.answers, matrix_classes=classes),
            )
            return _go_to("questions", check)
    return render_template(
        "matrix.html",
        check=check,
        classes=classes,
        cells=cells,
        problem=problem,
        most=_MOST_TYPED_CLASSES,
    )


@pages.post("/checks/<name>/run")
def start_run(name: str) -> Page:
    check, session = Check.open(name), _session()
    session.end_job(check)
    form = session.forms.form(check)
    if not form or not form.is_ready:
        return _go_to("questions", check, _anchor="attention")
    session.jobs[check] = Job(form)
    return _go_to("run", check)


@pages.get("/checks/<name>/run")
def run(name: str) -> Page:
    check, session = Check.open(name), _session()
    if not (job := session.jobs.get(check)):
        return _go_to("questions", check)
    if not (outcome := job.outcome):
        return render_template("running.html", check=check, job=job)
    if outcome.problems:
        return _go_to("questions", check, _anchor="attention")
    return render_template(
        "confirm.html",
        check=check,
        job=job,
        outcome=outcome,
        problem=session.notices.pop(check, {}).get("save"),
    )


@pages.get("/checks/<name>/progress")
def progress(name: str) -> Page:
    job = _session().jobs.get(Check.open(name))
    return {"step": job.step, "seconds": job.seconds} if job and not job.outcome else {}


@pages.post("/checks/<name>/cancel")
def cancel(name: str) -> Page:
    check = Check.open(name)
    _session().end_job(check)
    return _go_to("questions", check)


@pages.post("/checks/<name>/save")
def save(name: str) -> Page:
    check, session = Check.open(name), _session()
    job = session.jobs.get(check)
    # Another tab may have started another run, which she hasn't seen.
    if job and job.outcome and not job.outcome.problems and request.form["job"] == job.id:
        with _noticed(check, "save"):
            may_replace = "replace" in request.form
            saved = check.save(job.form.config_text, job.reports, may_replace=may_replace)
            session.end_job(check)
            return _go_to("result", check, saved=saved)
    return _go_to("run", check)


@pages.get("/checks/<name>/results/<saved>/")
def result(name: str, saved: str) -> Page:
    check = Check.open(name)
    return render_template("result.html", check=check, result=check.result(saved))


@pages.get("/checks/<name>/results/<saved>/<file>")
def result_file(name: str, saved: str, file: str) -> Page:
    path = Check.open(name).result_file(saved, file).absolute()
    is_shown = file == "report.html" and "download" not in request.args
    response = send_file(path, as_attachment=not is_shown)
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response
