"""The audit's section of the page, in headless Chromium."""
import shutil
import sys

import pytest

from audits import PASSWORD, network, openssl_cnf, write
from support import ROOT, document, pqtoll


def test_the_page_shows_every_finding_as_text(tmp_path):
    if not shutil.which("chromedriver"):
        pytest.skip("Chromium and its driver are not installed")
    sys.path.insert(0, str(ROOT / "scripts"))
    browser = pytest.importorskip("browser", reason="Selenium is not installed").browser
    page = tmp_path / "audit.html"
    write(tmp_path, "in/a", network('ssid="</script><img src=x>"', "eap=PEAP", f'password="{PASSWORD}"'))
    write(tmp_path, "in/b", "[service_a]\nEAP = peap\n")
    write(tmp_path, "in/c", openssl_cnf())
    result = document("audit", "in", "--html", page)
    found = result["findings"]
    with browser() as chromium:
        chromium.open(page)
        driver = chromium.driver
        text = driver.execute_script("return document.getElementById('findings').textContent")
        opening = [line.text for line in chromium.find("#summary li")]
        summary, scope = (chromium.find(part)[0].text for part in ["#summary", "#scope"])
        assert driver.execute_script("return document.images.length") == 0 and driver.get_log("browser") == []
    fields = ["id", "subject", "change", "locks_out", "undo"]
    assert all(finding[field] in text for finding in found for field in fields if finding[field])
    assert f"Assumed: {result['assumptions'][0]}" in summary and "1 not assessed" in scope
    assert len(found) > 5 and PASSWORD not in page.read_text()
    printed = " ".join(pqtoll("audit", "in").stdout.split())
    assert opening[0].startswith("Broken today") and " ".join(opening) in printed
