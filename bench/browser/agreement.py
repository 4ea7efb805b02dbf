"""Snapshots against Chrome's accessibility tree."""

from rig import web_apps
from rig.oracle import agreement
from rig.site import PYTHON_MANUAL, Site

_PAGES = ("library/asyncio-task", "library/re", "reference/datamodel", "whatsnew/3.10", "py-modindex", "faq/general")


def run(bench):
    with Site(PYTHON_MANUAL) as manual, Site(web_apps.installed()) as apps:
        report(bench, "six pages of the Python manual", agreement(*(f"{manual.url}/{each}.html" for each in _PAGES)))
        report(bench, "Swagger UI", agreement(web_apps.swagger_ui(apps) + "?full"))


def report(bench, what, found):
    roles, names, present = found.shares
    shares = f"roles {roles:.1%} of {found.listed}; names {names:.1%} of {found.named}"
    bench.report(
        f"Agreement with Chrome's tree, {what}",
        shares,
        "",
        f"{present:.1%} of its {found.expected} controls and headings",
    )
