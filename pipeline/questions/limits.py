"""Asks for the limits, and for the reasons that lift a suspicion."""

from ..common.language import LANGUAGE_NAMES, current_language, tr, tr_later
from ..config.assumptions import SUSPICIONS
from .interview import Interview
from .question import Choice

_OUTGOING = "gates.estimate.outgoing_ppm"
_SUSPICIONS = {
    "model_is_perfect": tr_later("If the model really made no mistake at all, how do you know?"),
    "columns_are_not_needed": tr_later(
        "If the unused columns don't matter for this test, why is that?"
    ),
    "units_span_lots": tr_later("If one part really appears in several lots, why is that?"),
    "absent_means_accepted": tr_later(
        "If every part with no decision was accepted, how do you know?"
    ),
    "sizes_are_measured": tr_later(
        "If the sizes were measured without the model, how was that done?"
    ),
    "unlabelled_images_are_good": tr_later(
        "If every image with no label is good, how do you know?"
    ),
    "rejects_were_sampled": tr_later(
        "If the checked rejects were chosen at random, how was that done?"
    ),
    "retests_do_not_count": tr_later("If the other tests of a part must not count, why is that?"),
}


def ask_limits(interview: Interview) -> None:
    has_appraisers = interview.has("study.appraiser") or isinstance(
        interview.get("study.columns"), dict
    )
    gates = "gates.study.appraisers.*" if has_appraisers else "gates"
    if not interview.has("labels"):
        text = tr("On what share of the parts must all decisions agree, at least?")
        _ask_limit(interview, "gates.study.agreement.min", text, "90%")
    elif interview.get("classes.good") == []:
        text = tr("What share of the parts must get the right class, at least?")
        _ask_limit(interview, "gates.accuracy.min", text, "95%")
    else:
        _ask_kill_rates(interview, gates)
    if interview.has("classes.review", "predictions.review_threshold"):
        text = tr("What share of the parts may be sent to review, at most?")
        interview.fill(f"{gates}.review_rate.max", "percent", text)
    _ask_if_stable(interview)
    _ask_caps(interview)


def _ask_limit(interview: Interview, key: str, text: str, start: str) -> None:
    hint = tr("The suggested limit is only a start. Give the one that your line must meet.")
    interview.fill(
        key, "percent", text, default=start, hint=hint, importance="confirm", is_optional=True
    )


def _ask_kill_rates(interview: Interview, gates: str) -> None:
    text = tr("What share of the defective parts may be accepted (miss-kill), at most?")
    _ask_limit(interview, f"{gates}.miss_kill_rate.max", text, "2%")
    text = tr("What share of the good parts may be rejected (overkill), at most?")
    _ask_limit(interview, f"{gates}.overkill_rate.max", text, "5%")
    rates = [f"{gates}.{rate}" for rate in ("miss_kill_rate", "overkill_rate")]
    keys = [f"{rate}.confidence" for rate in rates if interview.has(f"{rate}.max")]
    is_audit = interview.get("labels.missing") == "estimate"
    hint = tr(
        "For example, it takes 149 defective parts with no miss to show 2% at 95% confidence."
    )
    if is_audit:
        hint = tr("In a line audit, that depends on how many of the accepted parts were checked.")
        text = tr("How many defective parts may be among a million accepted parts (ppm), at most?")
        if interview.offer(f"{_OUTGOING}.max", "count", text, importance="normal"):
            keys.append(f"{_OUTGOING}.confidence")
    if not keys or interview.has("study"):
        return
    choices = [
        Choice(level, tr("Yes, at {level} confidence", level=level))
        for level in ("90%", "95%", "99%")
    ]
    if not is_audit:
        choices.insert(
            0, Choice("no", tr("No. Only compare the rates of this test with the limits."))
        )
    level = interview.ask(
        "confidence",
        "one",
        tr("Do you also want killgate to check that the test has enough parts for these limits?"),
        choices,
        keys=keys,
        default="95%" if is_audit else "no",
        hint=hint,
        importance="confirm",
    )
    for key in keys if level and level != "no" else ():
        interview.put(key, level)


def _ask_if_stable(interview: Interview) -> None:
    """Offers a gate on the control chart, if the user asked for one."""
    every = next((q.answer for q in interview.questions if q.name == "every"), None)
    if not every or not interview.has("gates"):
        return
    key = f"gates.trend.{every}.reject_rate.latest.max"
    interview.fill(
        key,
        "one",
        tr(
            "Must the reject rate at the last point of the control chart be inside its control limits?"
        ),
        [
            Choice("0", tr("Yes. Otherwise the check fails.")),
            Choice("no", tr("No. Only show the chart.")),
        ],
        default="no",
        usual="no",
    )


def _ask_caps(interview: Interview) -> None:
    """Asks for a limit on whatever lets parts escape judgement. A refusal may ask for an extra one."""
    hint = tr(
        "Such parts could hide mistakes. So this test, and each later one, fails if it has more."
    )
    if interview.get("labels.missing") == "ignore":
        text = tr("How many parts may have no true result, at most?")
        interview.fill("gates.audit.missing_labels.max", "count", text, hint=hint)
    if interview.get("predictions.missing") in ("reject", "ignore"):
        text = tr("How many parts may have no decision, at most?")
        interview.fill("gates.audit.missing_predictions.max", "count", text, hint=hint)
    if interview.has("labels.where"):
        text = tr("How many rows may be left out because a cell is blank, at most?")
        interview.offer("gates.audit.left_out_by_where.labels.max", "count", text)
    if interview.has("classes.borderline"):
        text = tr("How many parts may be borderline, at most?")
        interview.offer("gates.audit.borderline.max", "count", text)
    if interview.has("classes.borderline") and interview.has("inspected"):
        text = tr("How many rejected images may be excused by a borderline mark, at most?")
        interview.offer("gates.audit.on_borderline.max", "count", text)


def ask_reasons(interview: Interview) -> None:
    hint = tr(
        "Answer only if killgate has refused the test for this. Your reason is printed on page one."
    )
    for name in SUSPICIONS:
        interview.offer(f"assume.{name}", "text", tr(_SUSPICIONS[name]), hint=hint)


def ask_title_and_language(interview: Interview) -> None:
    interview.offer("title", "text", tr("What is the title of the report?"))
    if not interview.has("language"):
        names = {str(code): name for code, name in LANGUAGE_NAMES.items()}
        names |= {f"{code}+en": f"{names[code]} + English" for code in ("zh-TW", "zh-CN")}
        text = tr("In which language do you want the report?")
        choices = [Choice(*item) for item in names.items()]
        if answer := interview.ask("language", "one", text, choices, default=current_language()):
            interview.put("language", answer.split("+") if "+" in answer else answer)
