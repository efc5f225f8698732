"""The built book and slides, opened as files with no network; and the replay of any panel."""

import json
import re
import runpy
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from oneclass_kit.course.lessons import published_lessons
from tools.book import recording

ROOT = Path(__file__).parents[2]
SITE, SLIDES = ROOT / "site", ROOT / "build" / "slides"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def visit(chromium):
    """Return a function that opens a file. No script may fail, and no host may be asked."""
    contexts, faults = [], []

    def open_page(path, query="", **options):
        contexts.append(chromium.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda r: r.url.startswith("http") and faults.append(r.url))
        page.goto(path.as_uri() + query)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture(scope="module")
def lessons():
    """Each lesson's page, with the number of panels that its stored outputs show."""
    return {
        name.replace(".ipynb", ".html"): sum(
            bool(re.match(r"\w*Panel\(", output.get("data", {}).get("text/plain", "")))
            for cell in lesson.cells
            for output in cell.get("outputs", [])
        )
        for name, lesson in published_lessons().items()
    }


def slide_every_control(panel, expect):
    """Fail unless the ends of each slider, by keyboard, and of each map show different frames."""
    for slider in panel.get_by_role("slider").all():
        slider.press("Home")
        low = settled(panel, expect)
        slider.press("End")
        assert settled(panel, expect) != low, slider.get_attribute("aria-label")
        panel.get_by_role("button", name="Reset").click()
    for picture in panel.locator(".ok-map").all():
        picture.click(position={"x": 5, "y": 100})
        left = settled(panel, expect)
        picture.click(position={"x": 250, "y": 100})
        assert settled(panel, expect) != left


def settled(panel, expect):
    expect(panel.locator(".ok-frames")).to_have_attribute("aria-busy", "false")
    return panel.locator(".ok-frames").inner_html() + panel.locator("> code").inner_text()


@pytest.mark.browser
def test_a_replay_moves_its_controls_as_the_panel_does(visit, expect, tmp_path):
    panel = runpy.run_path(str(ROOT / "tests" / "wave_panel.py"))["Wave"]()
    data = json.dumps(recording.record(panel, tmp_path, seconds=0) | {"alt": "A wave"})
    shutil.copy(ROOT / "tools" / "book" / "static" / "replay.js", tmp_path)
    (tmp_path / "page.html").write_text(
        f'<div class="ok-replay"><script type="application/json">{data}</script></div>'
        '<script src="replay.js"></script>'
    )
    page = visit(tmp_path / "page.html")
    code, control = page.locator("code"), lambda name: page.get_by_label(name, exact=True)
    control("point").press("Home")
    expect(page.get_by_role("status")).to_have_text("point 0")
    control("n").press("ArrowRight")  # the height follows, and the point goes to its new end
    expect(code).to_contain_text("height=0.25, n=4")
    expect(page.get_by_role("status")).to_have_text("point 4")
    control("height").press("Home")
    control("n").press("End")  # a height that was chosen stays
    control("shape").select_option("cos")
    control("flip").check()
    expect(code).to_contain_text("height=0.1, n=6, shape='cos', flip=True")
    control("height").press("End")
    expect(page.get_by_role("alert")).to_have_text("ValueError: <too high>")
    page.get_by_role("button", name="Use 1/n").click()
    expect(code).to_contain_text("height=0.166667, n=6")
    box = control("n").bounding_box()  # a drag ends at the nearest stop
    page.mouse.move(box["x"] + box["width"] - 4, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"], steps=10)
    page.mouse.up()
    expect(code).to_contain_text("height=0.25, n=4")
    page.get_by_role("button", name="Reset").click()
    expect(code).to_have_text(panel.code)


@pytest.mark.book
def test_the_book_is_small_and_every_address_in_it_is_its_own_file():
    assert sum(file.stat().st_size for file in SITE.rglob("*")) < 60e6
    for page in [*SITE.glob("*.html"), *SITE.glob("_modules/**/*.html"), *SLIDES.glob("*.html")]:
        html = page.read_text("utf-8")
        loaded = re.findall(r'(?:<(?:img|script|link)\b[^>]*\b(?:src|href)=|"src":)"([^"]+)"', html)
        linked = re.findall(r'<a [^>]*href="(?!https?:)([^"]+)"', html)
        for address in (urlsplit(a) for a in {*loaded, *linked} if not a.startswith("data:")):
            assert not address.netloc and (page.parent / unquote(address.path)).exists(), page.name
        for image in re.findall("<img [^>]*>", html):
            assert re.search('alt="[^"]{3,}"', image), f"{page.name}: {image}"


@pytest.mark.book
def test_every_lesson_fits_a_phone_and_has_working_sliders_and_maths(visit, expect, lessons):
    page = visit(SITE / "index.html", **PHONE)
    for name, n_panels in lessons.items():
        page.locator("a.right-next").click()
        page.wait_for_url(f"**/{name}")
        page.evaluate("window.MathJax?.startup?.promise")
        assert page.locator("mjx-container").count() == page.locator(".math").count(), name
        assert page.locator("[data-mjx-error]").count() == 0, name
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
        is_cut = "blocks => blocks.some(block => block.scrollWidth > block.clientWidth + 1)"
        assert not page.locator(".cell_input pre").evaluate_all(is_cut), name
        assert page.locator(".ok-replay").count() >= n_panels, name
        for panel in page.locator(".ok-replay").all():
            slide_every_control(panel, expect)


@pytest.mark.book
def test_search_finds_lessons_and_the_reference(visit, expect):
    results = visit(SITE / "search.html", "?q=rpca").locator("#search-results")
    expect(results.locator("a[href*='#oneclass_kit.rpca']")).to_be_visible()
    expect(results.locator("a[href^='01_']").first).to_be_visible()


@pytest.mark.book
def test_without_scripts_a_panel_is_its_still(visit, expect, lessons):
    page = visit(SITE / max(lessons, key=lessons.get), java_script_enabled=False)
    expect(page.locator(".ok-replay > img").first).to_be_visible()


@pytest.mark.book
def test_a_deck_turns_its_slides_and_keeps_the_arrow_keys_for_a_slider(visit, expect, lessons):
    page = visit(SLIDES / max(lessons, key=lessons.get))
    page.wait_for_function("Reveal.isReady()")
    panel = page.locator("section section.present .ok-replay >> visible=true")
    for _ in range(page.evaluate("Reveal.getTotalSlides()")):
        if panel.count():
            break
        page.keyboard.press("Space")
    slide, before = page.evaluate("Reveal.getSlidePastCount()"), settled(panel, expect)
    panel.get_by_role("slider").first.press("Home")
    panel.get_by_role("slider").first.press("ArrowRight")
    panel.get_by_role("slider").first.press("End")
    assert settled(panel, expect) != before
    assert page.evaluate("Reveal.getSlidePastCount()") == slide > 0
