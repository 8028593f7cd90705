"""The test's steps, and their order."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event

from eksmith.access.inventory import is_ready, kubernetes_nodes, list_nodes
from eksmith.access.route import Route
from eksmith.aws import ApiUnavailableError, ClusterApi, explained
from eksmith.aws.session import eksmith_command
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.smoke_test import teardown
from eksmith.smoke_test.leftovers import leftovers
from eksmith.smoke_test.programs import DEPLOY_LOG, Programs
from eksmith.smoke_test.report import Outcome, Result
from eksmith.terminal import printable_lines

_ROUTES = {Route.SSM: "Session Manager", Route.EICE: "the Instance Connect Endpoint"}
# Only a shell that ran the command prints the answer.
_COMMAND, _ANSWER = "echo eksmith-$((6 * 7))", "eksmith-42"
_RETRY_SECONDS = 5
_ROUTE_SECONDS = 180
"""The SSM agent may register after the node has joined."""
_LEFTOVER_SECONDS = 60
"""IAM and EC2 may list a resource for a moment after it is deleted."""


@dataclass
class SmokeTest:
    target: Target
    programs: Programs
    stop: Event
    results: list[Result] = field(default_factory=list)
    is_clean: bool = False
    """The destroy succeeded, and nothing of the platform is left in AWS."""
    _node: str = ""

    def run(self, node_seconds: float) -> None:
        try:
            deployed = self._step_unless_stopped("Deploy", self._deploy)
            join = partial(_retried, self._find_node, node_seconds, self.stop)
            joined = self._step_unless_stopped("Wait for a node to join", join, can_run=deployed)
            for route, title in _ROUTES.items():
                log_in = partial(_retried, partial(self._log_in, route), _ROUTE_SECONDS, self.stop)
                self._step_unless_stopped(f"Run a command through {title}", log_in, can_run=joined)
        finally:
            self.clean_up()

    def finish(self) -> None:
        """Cleans up after an earlier run."""
        self.programs.wait_for_earlier_run()
        self.clean_up()

    def clean_up(self) -> None:
        """No signal stops these steps."""
        destroy = partial(teardown.destroy, self.target, self.programs)
        destroyed = self._step("Destroy", destroy, doctor=["doctor", "--before-destroy"])
        look = partial(_retried, self._require_nothing_left, _LEFTOVER_SECONDS if destroyed else 0, Event())
        self.is_clean = self._step("Check that nothing is left", look) and destroyed

    def _step_unless_stopped(self, step: str, action: Callable[[], str], *, can_run: bool = True) -> bool:
        if self.stop.is_set() or not can_run:
            self.results.append(Result(step, Outcome.NOT_RUN))
            return False
        return self._step(step, action, doctor=["doctor"], is_stopped=self.stop.is_set)

    def _step(
        self,
        step: str,
        action: Callable[[], str],
        doctor: Sequence[str] = (),
        is_stopped: Callable[[], bool] = lambda: False,
    ) -> bool:
        say, started, findings = self.programs.say, time.monotonic(), ""
        say(f"{step} ...")
        try:
            with explained():
                outcome, detail = Outcome.PASSED, action()
        except Exception as error:  # Even a bug of ours must end in a destroy and a report.
            outcome = Outcome.INTERRUPTED if is_stopped() else Outcome.FAILED
            detail = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        seconds = time.monotonic() - started
        say(printable_lines(f"{step}: {outcome}. {'' if outcome is Outcome.INTERRUPTED else detail}"))
        if outcome is Outcome.FAILED and doctor:
            say(f"Running `eksmith {' '.join(doctor)}` for the report ...")
            with suppress(UserError):  # It can't start if the folder was deleted.
                _, findings = self.programs.output_of([*eksmith_command(), *doctor])
        self.results.append(Result(step, outcome, seconds, detail, findings))
        return outcome is Outcome.PASSED

    def _deploy(self) -> str:
        command = ["cdktf", "deploy", "*", "--auto-approve", "--no-color"]
        self.programs.run_terraform(command, DEPLOY_LOG, self.stop.is_set)
        return "Every stack is deployed."

    def _find_node(self) -> str:
        if not (instances := list_nodes(self.target)):
            raise UserError("No node joined: the node group has no instance.")
        try:
            joined = kubernetes_nodes(ClusterApi.connect(self.target.aws, self.target.name))
        except ApiUnavailableError as error:
            raise UserError(
                f"Can't tell whether a node joined: {error}. Check that --api-cidr has this machine's public address."
            ) from error
        for each in instances:
            if each.instance_id in joined and is_ready(joined[each.instance_id]):
                self._node = each.instance_id
                return f"{each.instance_id} is Ready, from {each.image_id}."
        states = (
            f"{n.instance_id} {'is not Ready' if n.instance_id in joined else 'has not joined'}"
            for n in instances
        )
        raise UserError(f"No node is Ready: {', '.join(states)}.")

    def _log_in(self, route: Route) -> str:
        ssh = ["ssh", self._node, "--via", route, "--no-stdin", "--", _COMMAND]
        status, output = self.programs.output_of([*eksmith_command(), *ssh])
        if status != 0 or _ANSWER not in output.split():
            raise UserError(
                f"`eksmith ssh --via {route}` didn't run the command (exit status {status}).\n{output}"
            )
        return f"`eksmith ssh --via {route}` ran it."

    def _require_nothing_left(self) -> str:
        if found := leftovers(self.target):
            raise UserError("\n".join(["AWS still has:", *(f"  {kind} {name}" for kind, name in found)]))
        return "Nothing is left in AWS."


def _retried(action: Callable[[], str], seconds: float, stop: Event) -> str:
    """Raises the last failure once the time is up."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except UserError:
            if time.monotonic() >= deadline or stop.wait(_RETRY_SECONDS):
                raise
