"""Carrying out the stages that a command has ordered. `nova resume` comes here too."""

from nova_review import store
from nova_review.case import Case
from nova_review.records import Order
from nova_review.stages import planning, shipping, verifying, writing


def carry_out(case: Case, order: Order, most_messages: int | None = None) -> None:
    """The order is stored until its last message is answered.

    No further stage starts once `most_messages` have been sent.
    """
    run, stages = case.run, order.stages
    case.cast.roles(case.policy.lenses)  # a wrong name must fail before any message is spent
    run.order, run.verifying = order, run.verifying or "verify" in stages
    least = _least_messages(case, order)
    if order.until_green and not run.rounds:
        verifying.require_tests(case)
    need = f"at least {least} message{'s' * (least != 1)}" if least else "no further message"
    case.person.tell(f"Run {run.id} needs {need}.")
    if least and "verify" in stages:
        case.person.tell(verifying.pairing(case))
    case.allow(most_messages)
    case.save()
    if _must_plan(case, order):
        planning.plan(case, ideas="ideate" in stages)
    planning.team(case, case.cast.roles(order.roles))
    if "work" in stages:
        writing.work(case)
    if "verify" in stages:
        verifying.verify(case, order)
    run.order = None
    case.save()
    if "ship" in stages:
        shipping.ship(case)
    if "apply" in stages and case.judgement.ready:
        shipping.apply(case)


def to_resume(case: Case) -> Order:
    """The order that was interrupted, or else all that the run still lacks."""
    run = case.run
    if run.order:
        return run.order
    rest = Order(stages=["verify", "ship"], until_green=run.green_within is not None)
    # A run of the first format has no order, but the log has the call that it stopped at.
    entries = store.audit_entries(case.workspace)
    calls = [each for each in entries if (each.get("run"), each.get("event")) == (run.id, "call")]
    stage, role = (calls[-1].get("stage"), calls[-1].get("role")) if calls else (None, None)
    if stage == "plan" and not planning.is_planned(case):
        return Order(stages=["ideate", *rest.stages] if run.verifying else ["plan"])
    if stage == "team" and planning.not_yet_asked(case, case.cast.roles([str(role)])):
        return Order(stages=[], roles=[str(role)])
    return Order(stages=["work"]) if run.request is not None and not run.verifying else rest


def _must_plan(case: Case, order: Order) -> bool:
    wanted = "plan" in order.stages or ("ideate" in order.stages and not case.run.rounds)
    return wanted and not planning.is_planned(case)


def _least_messages(case: Case, order: Order) -> int:
    opinions = planning.not_yet_asked(case, case.cast.roles(order.roles))
    least = _must_plan(case, order) + len(opinions)
    if "verify" in order.stages:
        return least + verifying.least_messages(case, order)
    return least + ("work" in order.stages and writing.is_due(case))
