"""Closes the connections of stalled clients, which uvicorn would keep open for ever."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

CLIENT_TIMEOUT_SECONDS = 30  # to send the headers, to send the body, or to read the response


class TimeoutProtocol(H11Protocol):
    """It builds on h11, which bounds the size of headers. `BodyReader` times the body."""

    _read_timer: asyncio.TimerHandle | None = None
    _write_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # so that any unsent byte calls pause_writing
        self._read_timer = self._start_timer()

    def data_received(self, data: bytes) -> None:
        previous = self.cycle
        super().data_received(data)
        if self.cycle is not previous:  # a request's headers are complete
            _cancel(self._read_timer)
            self._read_timer = None
        elif not self._read_timer and self.cycle.response_complete:
            # These bytes begin the next headers, or are the body of a rejected request.
            self._read_timer = self._start_timer()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._write_timer = self._start_timer()

    def resume_writing(self) -> None:
        super().resume_writing()
        _cancel(self._write_timer)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        _cancel(self._read_timer)
        _cancel(self._write_timer)

    def _start_timer(self) -> asyncio.TimerHandle:
        return self.loop.call_later(CLIENT_TIMEOUT_SECONDS, self.transport.abort)


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()
