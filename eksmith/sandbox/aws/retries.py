"""An SDK that loses an answer, as on a busy machine, sends its request again. It must not count twice."""

from collections.abc import Callable

from werkzeug.wrappers import Request, Response

_REMEMBERED = 256


class RecentAnswers:
    """Successful answers, by the id that an SDK gives to every attempt at one call."""

    def __init__(self) -> None:
        self._answers: dict[str, Response] = {}

    def once(self, request: Request, answer: Callable[[], Response]) -> Response:
        call_id = request.headers.get("Amz-Sdk-Invocation-Id", "")
        if call_id in self._answers:
            return self._answers[call_id]
        response = answer()
        if call_id and response.status_code < 300:
            self._answers[call_id] = response
            if len(self._answers) > _REMEMBERED:
                del self._answers[next(iter(self._answers))]
        return response
