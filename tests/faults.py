"""Ways for the loopback server to misbehave. Each is a route's target."""

import select


def answer(body=b"", status=200, *, length=None, cors=True, **headers):
    """With a `length` beyond the body's, the connection breaks off."""

    def respond(handler):
        shared = {"Access-Control-Allow-Origin": "*"} if cors else {}
        fields = {"Content-Length": length or len(body), "Connection": "close"} | shared | headers
        lines = [f"HTTP/1.1 {status} -", *(f"{name.replace('_', '-')}: {value}" for name, value in fields.items())]
        handler.wfile.write("\r\n".join(lines).encode() + b"\r\n\r\n" + body)
        handler.close_connection = True

    return respond


def stall(handler):
    """Send nothing more, until the client hangs up."""
    select.select([handler.connection], [], [], 60)
    handler.close_connection = True


def stall_midway(handler):
    answer(b"x" * 5000, length=10_000)(handler)
    stall(handler)


def in_turn(*targets):
    """A different answer for each request. The last one stays."""
    remaining = list(targets)
    return lambda handler: (remaining.pop(0) if remaining[1:] else remaining[0])(handler)
