"""One module for each platform. A hook is off until the environment has its secret."""

from collections.abc import Mapping

from biasly.review.platforms.base import Platform
from biasly.review.platforms.coral import Coral
from biasly.review.platforms.discourse import Discourse
from biasly.review.platforms.mastodon import Mastodon
from biasly.review.platforms.matrix import Matrix
from biasly.review.platforms.wordpress import WordPress

_ALL: tuple[type[Platform], ...] = (Coral, Discourse, Mastodon, Matrix, WordPress)
PLATFORMS = {platform.name: platform for platform in _ALL}


def configured_platforms(env: Mapping[str, str]) -> list[Platform]:
    return [platform(env) for platform in _ALL if env.get(platform.variable("SECRET"), "").strip()]
