"""Errors of the stand-in model. One is a step that answers one request, or `model.failing_with` for them all."""

from dataclasses import dataclass

from tests.real_hosts.wires import generate_content, messages


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str = "The request was turned down."
    # How long the host is asked to wait. With None it is not told.
    seconds: int | None = 3600

    def response(self, wire):
        """The body, as this format's provider shapes it, and the headers."""
        is_lasting = (self.seconds or 0) > 60
        headers = {"Retry-After": self.seconds} if self.seconds else {}
        if is_lasting:
            headers["X-Should-Retry"] = "false"
        error = {"type": _TYPES.get(self.status, "invalid_request_error"), "message": self.message}
        if wire is generate_content:
            error["code"] = self.status
            if self == USAGE_LIMIT:
                violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
                error["details"] = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
        elif wire is not messages and self == USAGE_LIMIT:
            error["type"] = "usage_limit_reached"
        return {"type": "error", "error": error}, headers


_TYPES = {401: "authentication_error", 429: "rate_limit_error"}
# The messages do not give the cause away, so that a test shows what the host itself makes of each.
BAD_LOGIN = Refusal(401, seconds=None)
USAGE_LIMIT = Refusal(429, "Come back tomorrow.")
BUSY = Refusal(429, seconds=1)
