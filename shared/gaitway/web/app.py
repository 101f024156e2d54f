"""Builds one FastAPI app from several services."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from prometheus_client import ProcessCollector

from gaitway.runtime.jobs import JobRunner
from gaitway.runtime.service import Context, Job, ServiceMaker
from gaitway.web import problems
from gaitway.web.examples import with_examples
from gaitway.web.health import health_router
from gaitway.web.middleware import RequestMiddleware
from gaitway.web.queries import check_query


def create_app(
    context: Context, makers: Sequence[ServiceMaker], served_elsewhere: Sequence[APIRouter] = ()
) -> FastAPI:
    """The store must have been prepared. A job that several services name runs once.

    served_elsewhere: routers that only the API's description includes.
    """
    services = [make(context) for make in makers]
    jobs = {job.name: job for service in services for job in service.jobs}
    routers = [router for service in services for router in service.routers]
    routers.append(health_router(context.checks))
    app = _app_with(routers, lifespan=lambda _: _running(context, list(jobs.values())))
    whole_api = _app_with([*routers, *served_elsewhere])
    app.openapi = lambda: with_examples(whole_api.openapi())  # type: ignore[method-assign]
    app.state.context = context
    ProcessCollector(registry=context.registry)
    app.add_middleware(RequestMiddleware, context=context)
    if context.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=context.settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["Authorization", "Content-Type", "If-Match", "Last-Event-ID"],
            expose_headers=["ETag"],
        )
    return app


def _app_with(routers: Sequence[APIRouter], **options: Any) -> FastAPI:
    app = FastAPIOffline(
        title="Gaitway",
        version=version("gaitway"),
        summary="Tells who is walking past a camera from body shape and gait.",
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None},
        # FastAPI's traces would hold paths, which name subjects.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        dependencies=[Depends(check_query)],
        exception_handlers=problems.HANDLERS,
        responses=problems.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        **options,
    )
    for router in routers:
        app.include_router(router)
    return app


@asynccontextmanager
async def _running(context: Context, jobs: Sequence[Job]) -> AsyncIterator[None]:
    runner = JobRunner(jobs, context.registry)
    runner.start()
    yield
    await asyncio.to_thread(runner.stop)
    context.database.close()
