import time
from zipfile import ZipFile

import pytest
from psycopg.types.json import Jsonb
from selenium.webdriver import ActionChains, Keys

from storage.shares import Shares
from tests.harness import post, wait_until
from tests.ops.pages.visitor import KEY, MISCHIEF

HOUR_AGO = time.time() - 3600


def find(browser, selector):
    return browser.find_element("css selector", selector)


def text_of(browser):
    return browser.execute_script("return document.readyState == 'complete' ? document.body.innerText : ''")


def wait_for(browser, words):
    wait_until(lambda: words in text_of(browser))


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


@pytest.fixture
def episodes(indexer, provider, uploader):
    post(provider, [uploader.rar_set(HOUR_AGO + at, title=f"Tin.Orchard.S01E0{at}") for at in (1, 2)])
    post(provider, [uploader.book(HOUR_AGO + 60)])
    indexer.sync()


def test_by_keyboard_from_the_login_to_a_zip(browser, url, episodes, tmp_path):
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.get(url)
    wait_until(lambda: browser.switch_to.active_element == find(browser, "[name=apikey]"))
    press(browser, KEY, Keys.ENTER)
    wait_for(browser, "3 releases")
    press(browser, "/", "tin orchard", Keys.ENTER)
    wait_for(browser, "2 releases")
    for _ in range(30):
        if browser.switch_to.active_element.get_attribute("id") != "every":
            press(browser, Keys.TAB)
    press(browser, Keys.SPACE)
    find(browser, "#zip").send_keys(Keys.ENTER)

    wait_until((tmp_path / "newsreel.zip").exists)
    assert sorted(ZipFile(tmp_path / "newsreel.zip").namelist()) == ["Tin.Orchard.S01E01.nzb", "Tin.Orchard.S01E02.nzb"]


def test_it_works_without_javascript(browser, url, episodes, indexer):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    browser.get(f"{url}/status")
    find(browser, "[name=apikey]").send_keys(KEY, Keys.ENTER)
    wait_for(browser, "Reload to see")
    find(browser, "#switch button").click()
    wait_for(browser, "are paused")
    assert Shares(indexer.database).is_paused()
    find(browser, "#switch button").click()
    wait_for(browser, "Pause")
    assert not Shares(indexer.database).is_paused()
    browser.get(url)
    browser.find_element("link text", "Tin.Orchard.S01E02").click()
    wait_for(browser, "Tin.Orchard.S01E02.part01.rar")


def test_the_status_follows_along_and_keeps_the_focus(browser, url, indexer):
    browser.get(f"{url}/status?apikey={KEY}")
    browser.execute_script("document.querySelector('#switch button').focus()")
    Shares(indexer.database).set_paused(True)
    wait_for(browser, "are paused: run newsreel resume.")
    assert browser.switch_to.active_element.text == "Resume"


def test_hostile_text_stays_text_and_fits_a_phone(browser, url, indexer, provider, uploader):
    subject = f'Paper Moon {MISCHIEF} Garden [1/1] - "paper {"moon" * 40} {MISCHIEF}.mkv" yEnc ({{part}}/{{parts}})'
    post(provider, [uploader.files([(subject, 3)], HOUR_AGO, poster=f"{MISCHIEF} <a@example.com>")])
    indexer.sync()
    findings = dict.fromkeys(("nfo", "description", "inner_name", "password", "imdb"), f"</pre>{MISCHIEF}{'=' * 300}")
    findings["more_names"] = [findings["inner_name"]]
    [(release,)] = indexer.sql("UPDATE releases SET password = '', findings = %s RETURNING id", Jsonb(findings))
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get(f"{url}/?apikey={KEY}")

    shown = {}
    for path in ("/", f"/release/{release:x}", f'/?q="{MISCHIEF}&poster="{MISCHIEF}', "/status", "/connect"):
        browser.get(url + path)
        shown[path] = text_of(browser)
        assert browser.find_elements("css selector", "main script, main img") == []
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360, path
        assert "\u202e" not in shown[path]
    assert "onerror=alert(1)" in shown["/"]
    assert shown[f"/release/{release:x}"].count("</pre><script>alert(1)</script>") == len(findings)
