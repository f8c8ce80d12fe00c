"""The audit's section of the page, in headless Chromium."""
import shutil
import sys

import pytest

from audits import PASSWORD, findings, network, write
from support import ROOT, pqtoll


def test_the_page_shows_every_finding_as_text(tmp_path):
    if not shutil.which("chromedriver"):
        pytest.skip("Chromium and its driver are not installed")
    sys.path.insert(0, str(ROOT / "scripts"))
    browser = pytest.importorskip("browser", reason="Selenium is not installed").browser
    page = tmp_path / "audit.html"
    found = findings(write(tmp_path, "a", network('ssid="</script><img src=x>"', "eap=PEAP", f'password="{PASSWORD}"')),
                     "--html", page)
    with browser() as chromium:
        chromium.open(page)
        driver = chromium.driver
        text = driver.execute_script("return document.getElementById('findings').textContent")
        opening = [line.text for line in chromium.find("#summary li")]
        assert driver.execute_script("return document.images.length") == 0 and driver.get_log("browser") == []
    assert all(finding[field] in text for finding in found for field in ["id", "subject", "change"] if finding[field])
    assert len(found) > 5 and PASSWORD not in page.read_text()
    printed = " ".join(pqtoll("audit", tmp_path / "a").stdout.split())
    assert opening[0].startswith("Broken today") and " ".join(opening) in printed
