#!/usr/bin/python3
"""Opens a report in headless Chromium. As a program it saves one chart as the page's "Save image" does.

Usage: browser.py PAGE CHART OUT.png [AXIS=VALUE...], as in: browser.py report.html parties chart.png link=wifi-2.4
Needs Debian's chromium, chromium-driver and python3-selenium.
"""
# Selenium has annotations only in part.
# mypy: allow-untyped-calls
import contextlib
import json
import pathlib
import shutil
import sys
import tempfile
import time
from typing import Any, Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

# The browser resolves no name, so neither a page nor its own services can reach a network.
FLAGS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, driver: webdriver.Chrome, downloads: pathlib.Path) -> None:
        self.driver = driver
        self.downloads = downloads

    def open(self, page: pathlib.Path, width: int = 1200, dark: bool = False) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        self.driver.get("about:blank")
        self.requests()
        self.driver.get(page.resolve().as_uri())

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def find(self, selector: str) -> list[Any]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector: str, text: str) -> None:
        self.run("arguments[0].click()", next(found for found in self.find(selector) if text in found.text))

    def choose(self, chart: str, axis: str, value: str) -> None:
        Select(self.driver.find_element(By.CSS_SELECTOR, f"#chart-{chart} [name={axis}]")).select_by_value(value)

    def console(self) -> list[str]:
        """Returns the console's messages since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """Returns the URLs requested since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def save(self, chart: str, extension: str) -> bytes:
        """Clicks the chart's button for "png" or "csv", and gives the file."""
        path = self.downloads / f"{chart}.{extension}"
        path.unlink(missing_ok=True)
        self.click(f"#chart-{chart} button", "image" if extension == "png" else "data")
        deadline = time.monotonic() + 60
        while not (path.exists() and path.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
        return path.read_bytes()


@contextlib.contextmanager
def browser() -> Iterator[Browser]:
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = Service(shutil.which("chromedriver") or "chromedriver")
    with tempfile.TemporaryDirectory() as folder, webdriver.Chrome(service=service, options=options) as driver:
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": folder})
        yield Browser(driver, pathlib.Path(folder))


def main(page: str, chart: str, out: str, *choices: str) -> None:
    with browser() as window:
        window.open(pathlib.Path(page))
        charts = [found.get_attribute("id").removeprefix("chart-") for found in window.find("figure")]
        if chart not in charts:
            sys.exit(f"{page} has no chart {chart}. It has: {', '.join(charts)}")
        for choice in choices:
            window.choose(chart, *choice.split("=", 1))
        pathlib.Path(out).write_bytes(window.save(chart, "png"))


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
