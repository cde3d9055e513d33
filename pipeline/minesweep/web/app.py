"""The server's routes. Every request of the API is a POST with a JSON body."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from minesweep.base.errors import DamageError, InputError, MinesweepError
from minesweep.boards.errors import BoardError
from minesweep.web import games, importing, overview, positions, reviews, sources, stored_games
from minesweep.web.bodies import Body, refusal
from minesweep.web.guards import error_response, guarded
from minesweep.web.stored_games import TrialBody
from minesweep.web.workers import Workers

Handler = Callable[[Any], Awaitable[object]]


def create_app(source: sources.Source | None, token: str | None) -> ASGIApp:
    workers = Workers()
    of_source = partial(workers.call, sources.ask, source)

    async def status(_: Body) -> dict[str, bool]:
        return {"ready": workers.ready.is_set(), "has_source": source is not None}

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        starting = asyncio.create_task(workers.start())
        yield
        starting.cancel()

    routes = [
        _route("status", Body, status),
        _route("analyze", positions.BoardText, partial(workers.call, positions.analyze)),
        _route("explain", positions.PositionBody, partial(workers.call, positions.explain)),
        _route("picture", positions.PictureBody, partial(workers.call, positions.picture)),
        _route("read", importing.BoardFile, partial(workers.call, importing.read)),
        _route("game/open", games.Clicks, partial(workers.call, games.open_cells)),
        _route("review/file", reviews.ReplayFile, partial(workers.call, reviews.read_file)),
        _route("review/moves", reviews.PlayedBody, partial(workers.call, reviews.moves)),
        _route("review/start", reviews.PlayedBody, partial(workers.call, reviews.start_chance)),
        _route("review/price", reviews.OneGuess, partial(workers.call, reviews.priced)),
        _route("source/runs", Body, partial(workers.call, sources.list_runs, source)),
        _route("source/overview", overview.OverviewBody, partial(of_source, overview.overview)),
        _route("source/figures", sources.RunBody, partial(of_source, overview.figures)),
        _route("source/lost", TrialBody, partial(of_source, stored_games.lost_games)),
        _route("source/reviews", TrialBody, partial(of_source, stored_games.stored_reviews)),
        _route("source/game", TrialBody, partial(of_source, stored_games.stored_game)),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True, follow_symlink=True)),
    ]
    return guarded(Starlette(routes=routes, lifespan=lifespan, exception_handlers={500: _on_fault}), token)


def _route(name: str, body: type[Body], handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await _while_connected(request, handler(body.model_validate_json(await request.body())))
        except ValidationError as error:
            return error_response(400, str(refusal(error)))
        except InputError as error:
            return error_response(400, str(error), error.cells if isinstance(error, BoardError) else [])
        except DamageError as error:
            return error_response(409, str(error))
        except MinesweepError as error:
            return error_response(500, str(error))
        except ClientDisconnect:
            return Response()
        return Response(answer, media_type="image/png") if isinstance(answer, bytes) else JSONResponse(answer)

    return Route(f"/api/{name}", endpoint, methods=["POST"])


async def _while_connected(request: Request, work: Awaitable[object]) -> object:
    """Await `work`, but cancel it if the client disconnects, as a page does after a newer edit."""
    working, hung_up = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        hung_up.cancel()


def _on_fault(_: Request, __: Exception) -> Response:
    return error_response(500, "the server failed. The terminal that runs it has the details.")
