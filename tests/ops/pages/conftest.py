import os
import shutil

import pytest
from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from tests.ops.pages.visitor import Visitor, serving


@pytest.fixture
def url(indexer):
    with serving(indexer) as url:
        yield url


@pytest.fixture
def stranger(url):
    return Visitor(url)


@pytest.fixture
def user(url):
    visitor = Visitor(url)
    assert visitor.log_in().status == 303
    return visitor


@pytest.fixture(scope="module")
def chromium():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = ChromeOptions()
    options.binary_location = program
    for argument in (
        *("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server"),
        *("--disable-background-networking", "--disable-component-update"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with Chrome(options, ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture
def browser(chromium):
    """Fails the test if a page broke its content policy, or a script failed."""
    yield chromium
    chromium.get("about:blank")
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert [line for line in chromium.get_log("browser") if line["source"] in ("security", "javascript")] == []
