"""Reading and driving the pages in tests."""

import base64
import time
from contextlib import contextmanager

from playwright.sync_api import expect

PHONE, LAPTOP = {"width": 390, "height": 664}, {"width": 1280, "height": 800}

expect.set_options(timeout=240_000)  # the engine may have to compile. No test waits this long to pass

_IS_IN_SIGHT = """element => {
    const { left, top, width, height } = element.getClientRects()[0];
    const seen = document.elementFromPoint(left + Math.min(width, 20) / 2, top + Math.min(height, 20) / 2);
    return element.contains(seen);
}"""
_SEND = """([type, name, data]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name));
    const options = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer };
    document.activeElement.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


def looks(page):
    """Wait for the board's answer, and return what its cells look like, in reading order."""
    expect(page.get_by_role("grid")).not_to_have_attribute("aria-busy", "true")
    return page.evaluate("[...document.querySelectorAll('[data-look]')].map(c => c.dataset.look).join(' ')")


def marked(page, name):
    return page.locator(f".board .{name}").evaluate_all("cells => cells.map(cell => cell.id)")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def message(page):
    return page.locator(".message")


def places(page):
    """Return where the board's last cell and every control are in the window."""
    return page.locator(".board > :last-child > :last-child, .stage :is(label, .bar > button)").evaluate_all(
        "all => all.map(each => { const { x, y } = each.getBoundingClientRect(); return [x, y]; })"
    )


def is_in_sight(locator):
    """Tell whether an element's beginning can be seen without scrolling, and is covered by nothing."""
    return locator.evaluate(_IS_IN_SIGHT)


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def send_file(page, how, name, data):
    """Paste or drop a file, as `how` says."""
    page.evaluate(_SEND, [how, name, base64.b64encode(data).decode()])


@contextmanager
def held(page, route, when=lambda body: True):
    """Keep requests to a route of the API waiting. Yields a function that waits until there is one."""
    waiting, pattern = [], f"**/api/{route}"
    page.route(pattern, lambda at: waiting.append(at) if when(at.request.post_data_json) else at.fallback())

    def wait():
        deadline = time.monotonic() + 240
        while not waiting:
            assert time.monotonic() < deadline, f"no request to {route} came"
            page.evaluate("new Promise(requestAnimationFrame)")

    yield wait
    when = lambda body: False  # noqa: E731
    for each in waiting:
        each.fallback()


@contextmanager
def outage(page, route="**"):
    """Make requests to a route of the API fail, as if the server had stopped. Yields a list of them."""
    failed = []

    def fail(asked):
        failed.append(asked.request.url)
        asked.abort("connectionrefused")

    page.route(f"**/api/{route}", fail)
    yield failed
    page.unroute(f"**/api/{route}", fail)
