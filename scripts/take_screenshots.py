"""Photographs the queue, a check, the companion and the report of a fresh demo, for the manual."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright
from try_demo import running_demo

ROOT = Path(__file__).resolve().parent.parent
WIDTH = 1280


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("Put chromium on PATH.")
    with (
        TemporaryDirectory() as data_dir,
        running_demo(str(ROOT / "scripts/run"), data_dir) as demo,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(base_url=str(demo.base_url), reduced_motion="reduce")
        _sign_in(page)
        _save(page, "queue", height=654)

        page.locator("main a[href^='/pulls/']").first.click()
        expect(page.get_by_role("button", name="Open preview")).to_be_visible()
        _save(page, "check", height=1300)

        page.goto(f"{page.url}companion/")
        _save(page, "companion", width=380, height=840)

        page.goto("/reports/")
        _save(page, "report", height=800)


def _sign_in(page: Page) -> None:
    page.goto("/")
    page.get_by_label("Username").fill("reviewer")
    page.get_by_label("Password").fill("demo")
    page.get_by_role("button", name="Sign in", exact=True).click()
    hide_guide = page.get_by_role("button", name="Hide this guide")
    hide_guide.click()
    expect(hide_guide).to_have_count(0)


def _save(page: Page, name: str, *, height: int, width: int = WIDTH) -> None:
    page.set_viewport_size({"width": width, "height": height})
    page.mouse.move(0, 0)
    page.wait_for_load_state()
    path = ROOT / "docs/images" / f"{name}.png"
    page.screenshot(path=path)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
