import pytest

from browsing import LAPTOP, PHONE
from serving import CHROMIUM, chromium


@pytest.fixture(scope="package")
def tab(server):
    """One tab for all tests. Playwright keeps an event loop running, so it must not outlive the package."""
    if not CHROMIUM:
        pytest.skip("the tests of the pages need `chromium` on the PATH")
    with chromium() as browser:
        context = browser.new_context(
            base_url=server.address, permissions=["clipboard-read", "clipboard-write"]
        )
        context.set_default_timeout(240_000)
        yield context.new_page()


@pytest.fixture
def laptop(tab):
    """The tab, with nothing remembered. It fails the test if a script throws, or asks another host."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url),
    }
    tab.set_viewport_size(LAPTOP)
    tab.goto("board.css")
    tab.evaluate("sessionStorage.clear(), localStorage.clear()")
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all(behavior="ignoreErrors")
    assert faults == []


@pytest.fixture
def phone(laptop):
    laptop.set_viewport_size(PHONE)
    return laptop


@pytest.fixture(params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def page(laptop, request):
    laptop.set_viewport_size(request.param)
    return laptop
