import math

import pytest

from starsieve.tables.verdicts import read_verdicts

expect = pytest.importorskip("playwright.sync_api").expect

INK = """(canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
    .data.filter((value, at) => at % 4 === 3 && value > 0).length"""


def done(page, count):
    expect(page.locator("#progress")).to_contain_text(f"{count} of 30 done")


def test_a_page_is_accepted_but_for_the_odd_ones(tab, labels, periods):
    page, ids = tab(), list(periods)
    tiles = page.locator(".tile")
    expect(tiles).to_have_count(24)
    expect(tiles.first).to_contain_text(ids[0])  # markup stays text
    assert min(canvas.evaluate(INK) for canvas in page.locator(".tile canvas").all()[::8]) > 300
    assert page.evaluate("document.documentElement.scrollHeight") == 660

    tiles.nth(2).click()
    tiles.nth(5).hover()
    page.keyboard.type("r\n")
    expect(page.locator("#name")).to_contain_text("rr02")
    verdicts = read_verdicts(labels)
    assert set(verdicts) == set(ids[:24]) - {"rr02"}
    assert verdicts.pop("rr05").label == "CONST"
    for star, verdict in verdicts.items():
        assert verdict[:3] == ("RRLYR", "RRAB", pytest.approx(periods[star], 1e-3))

    page.keyboard.type("r")
    expect(page.locator("#place")).to_have_text("25–30 of 30")
    page.keyboard.type("uu")
    done(page, 1)
    assert list(read_verdicts(labels)) == ["rr05"]
    page.keyboard.type(" \na\n")
    expect(page.locator("#ending")).to_contain_text("Every candidate has a verdict")


def test_one_star_is_refolded_reclassed_and_noted(tab, labels, periods):
    page = tab()
    page.keyboard.type("oj")
    expect(page.locator("#name")).to_have_text("rr01")
    expect(page.locator("#reasons li").first).to_be_visible()
    for name in ("folded", "colours", "raw", "spectrum"):
        assert page.locator(f"#{name} canvas").evaluate(INK) > 3000

    # Typed at once: the letters of a class or a note are no commands, even while a save is slow.
    page.keyboard.type("adcew\nnRare, <b>red</b>\np0,25\na")
    done(page, 3)
    verdicts = read_verdicts(labels)
    assert verdicts["rr02"] == ("ECL", "EW", pytest.approx(2 * periods["rr02"], 1e-3), "")
    assert verdicts["rr03"] == ("RRLYR", "RRAB", 0.25, "Rare, <b>red</b>")
    page.keyboard.type("k")
    expect(page.locator("#known")).to_contain_text("RR Lyr")
    expect(page.locator("#name")).to_contain_text("corrected")
    page.keyboard.type("phalf\n")
    expect(page.locator("#message")).to_contain_text("is no period")
    expect(page.locator("#period")).to_have_value("0.25")


def test_a_click_folds_on_the_peak_and_a_drag_zooms(tab, labels, served, periods):
    page, (star, period) = tab(), next(iter(periods.items()))
    page.keyboard.type("op7\n")
    expect(page.locator("#reasons li").first).to_be_visible()
    searched = page.request.get(f"{served[0]}stars/0/details").json()["periods"]
    share = math.log(period / min(searched)) / math.log(max(searched) / min(searched))
    canvas = page.locator("#spectrum canvas")
    width = canvas.bounding_box()["width"] - 66  # less the margins
    canvas.click(position={"x": 56 + width * (share + 0.01) / 1.02 + 3, "y": 60})
    page.keyboard.type("a")
    done(page, 1)
    assert read_verdicts(labels)[star].period == pytest.approx(period, 1e-4)

    canvas = page.locator("#raw canvas")
    whole = canvas.evaluate("(canvas) => canvas.toDataURL()")
    canvas.drag_to(canvas, source_position={"x": 99, "y": 9}, target_position={"x": 200, "y": 99})
    assert canvas.evaluate("(canvas) => canvas.toDataURL()") != whole
    canvas.dblclick()
    assert canvas.evaluate("(canvas) => canvas.toDataURL()") == whole


def test_filters_and_orders(tab, labels, periods):
    labels.write_text("id,label\nrr29,const\nrr28,ea\n")
    page = tab()
    expect(page.locator("#place")).to_have_text("1–24 of 28")  # it goes on with the undecided
    page.select_option("[name=order]", "long")
    expect(page.locator(".tile").first).to_contain_text("rr27")
    page.fill("[name=periodTo]", "0,55")
    expect(page.locator(".tile")).to_have_count(sum(period < 0.55 for period in periods.values()))
    page.select_option("[name=known]", "known")
    expect(page.locator(".tile")).to_contain_text(["rr03"])
    page.select_option("[name=kind]", "ECL")
    expect(page.locator("#ending")).to_contain_text("No star passes")


def test_a_second_tab_overwrites_nothing_unseen(tab, labels):
    first, second = tab(), tab()
    second.route("**/verdicts?*", lambda route: None)  # it has not yet looked at the file again
    first.keyboard.type("ojr")
    done(first, 1)
    second.keyboard.type("oja")
    expect(second.locator("#message")).to_contain_text("changed in another tab")
    expect(second.locator("#name")).to_have_text("rr01 rejected")
    assert read_verdicts(labels)["rr01"].label == "CONST"
    second.keyboard.type("aa")
    done(first, 2)
    assert read_verdicts(labels)["rr01"].label == "RRLYR"


def test_the_page_stays_on_a_verdict_that_was_not_saved(tab, labels):
    page = tab()
    labels.mkdir()
    try:
        page.keyboard.type("oja")
        expect(page.locator("#message")).to_contain_text("Not saved")
        expect(page.locator("#name")).to_have_text("rr01")
        done(page, 0)
    finally:
        labels.rmdir()
    page.keyboard.type("a")
    expect(page.locator("#name")).to_have_text("rr02")
