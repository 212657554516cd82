"""Which policies apply to a file. Hosting services read `_headers` differently, so there may be several answers."""

from collections.abc import Callable
from typing import NamedTuple

from artifactcheck.rules.csp.policies import HEADER_NAME, Policy, policies_in
from artifactcheck.rules.csp.refusals import Refusal
from artifactcheck.site.build_site import BuildSite

_DEPENDS = "whether `_headers` sends that policy depends on the host, or on the page's address"


class PoliciesInEffect(NamedTuple):
    """The policies that apply to a file. Each variant is one set that a browser may get."""

    variants: tuple[tuple[Policy, ...], ...] = ((),)

    @property
    def is_empty(self) -> bool:
        return not any(self.variants)

    def with_policies(self, policies: tuple[Policy, ...]) -> "PoliciesInEffect":
        return PoliciesInEffect(tuple((*variant, *policies) for variant in self.variants))

    def mapped(self, change: Callable[[Policy], Policy]) -> "PoliciesInEffect":
        return PoliciesInEffect(tuple(tuple(map(change, variant)) for variant in self.variants))

    def refusal(self, refusal_by: Callable[[Policy], Refusal | None]) -> Refusal | None:
        """Return the refusal, if any. It is certain only if every variant has a policy that surely refuses."""
        surest = []  # of each variant that refuses
        for variant in self.variants:
            if refusals := list(filter(None, map(refusal_by, variant))):
                surest.append(min(refusals, key=_unchecked_reason))
        if not surest:
            return None
        weakest = max(surest, key=_unchecked_reason)
        return weakest if len(surest) == len(self.variants) else weakest._replace(unchecked_reason=_DEPENDS)


def _unchecked_reason(refusal: Refusal) -> str:
    """Return the sort key that puts a certain refusal, whose reason is empty, first."""
    return refusal.unchecked_reason


def sent_with(path: str, site: BuildSite) -> PoliciesInEffect:
    """Return the policies that `_headers` sends with a file."""
    return PoliciesInEffect(tuple(policies_in(text, "_headers") for text in site.possible_headers(path, HEADER_NAME)))
