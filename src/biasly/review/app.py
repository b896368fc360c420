"""Adds the queue and the hooks to the server's application."""

from functools import partial

from fastapi import FastAPI

from biasly.review import api, hooks
from biasly.review.background import Courier, Sender, repeat
from biasly.review.page import routes as page
from biasly.review.service import ReviewService
from biasly.review.settings import ReviewSettings
from biasly.review.store.expiry import expire
from biasly.review.store.outbox import WEBHOOK
from biasly.server.service import Service


def add_review(settings: ReviewSettings, app: FastAPI, service: Service) -> None:
    review = None
    if settings.database:
        app.state.review = review = ReviewService(settings.open_store(), service.detector)
        app.router.routes += [*api.router.routes, *page.router.routes]
        _start_background_work(settings, review)
    app.router.routes += hooks.hook_router(settings.platforms, service, review).routes


def _start_background_work(settings: ReviewSettings, review: ReviewService) -> None:
    repeat("Expiring texts", partial(expire, review.store), 60)
    repeat("Saving the counts of scores", review.scores.flush, 5)
    senders: dict[str, Sender] = {WEBHOOK: settings.webhook} if settings.webhook else {}
    senders |= {platform.name: platform for platform in settings.platforms if platform.forwards}
    for destination, sender in senders.items():
        repeat(
            f"Sending to {destination}", Courier(review.store, destination, sender).send_next, 0.25
        )
