"""An agent signs up on a web page, in a browser of its own."""

from rig.pages import SIGN_UP, table
from rig.site import Site


async def run(tour):
    with Site() as site:
        site.page("", "/accounts")
        tour.heading("An agent's own browser: look, fill a form in one call, and see what changed")
        await tour.mcp("browser_open", url=site.page(SIGN_UP, "/sign-up"))
        tour.say((await tour.mcp("browser_snapshot"))["text"])
        await tour.mcp("browser_fill", fields={"First name": "Ada", "Country": "Norway", "I agree": True})
        tour.say((await tour.mcp("browser_click", label="Create account"))["changed"])
        tour.expect(b"country=Norway" in site.asked[-1].body, "the server got the form")
        await tour.mcp("browser_screenshot", path=tour.picture("browser.png"))

        tour.heading("One row of 2,000")
        await tour.mcp("browser_open", url=site.page(table(2000), "/orders"))
        tour.say((await tour.mcp("browser_snapshot", find="Customer 1815"))["text"])
        await tour.mcp("browser_close", scope="browser")
