"""Works the HTML report's tables and charts in a browser. The timeline has a file of its own."""

import pytest
from support.browser import settle, texts, tip_at
from support.hostile import hostile_trace
from support.memory_job import Job
from support.trace import Trace

MARKUP = "</script><img src=x onerror=alert(1)>"


def test_a_reader_sorts_zooms_and_compares(job, open_page):
    for rank in range(3):
        header = {"distributedInfo": {"rank": rank, "world_size": 3}}
        job.save(f"old/{rank}.json", work=2000, **header)
        job.save(f"run/{rank}.json", **header)
    job.rules += ["--select", "input/no-workers", "--ignore", "acme/waiting,steps/regression"]
    page = open_page(job.report("html", "--baseline", "old", path="run"))
    assert texts(page, "h1") == ["Input-bound: waiting for data takes 60% of each step."]
    assert texts(page, ".finding h3") == ["input/no-workers", "acme/top-op", "acme/remark"]
    assert [page.locator(f"#by-{each} .bar").count() for each in ("step", "rank")] == [8, 3]
    assert "aten::mm" in texts(page, "#comparison td")
    assert texts(page, "#comparison .paired > b") == ["8 ms", "10 ms"]

    orders = [texts(page, "#operators td:first-child")]
    for _ in range(2):
        page.click("#operators th button:text-is('name')")
        orders.append(texts(page, "#operators td:first-child"))
    costliest_first = ["aten::mm", "aten::add"]
    assert orders == [costliest_first, costliest_first[::-1], costliest_first]

    head, widths = page.locator("#scope .box:text-is('head')"), []
    for name in ("all", "head", "all"):
        page.click(f"#scope .box:text-is('{name}')")
        widths.append(head.evaluate("(box) => box.style.width"))
    assert widths == ["25%", "100%", "25%"]
    assert "net.py(2): body" in texts(page, "#code .box")


@pytest.mark.parametrize("scheme, other", [("light", "Dark"), ("dark", "Light")])
def test_the_theme_follows_the_system_and_the_button(job, open_page, scheme, other):
    page = open_page(job.report("html"), color_scheme=scheme)
    papers = {"light": "rgb(246, 247, 249)", "dark": "rgb(18, 21, 27)"}

    def look():
        settle(page)
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return paper, page.eval_on_selector(".recorded canvas", "(canvas) => canvas.toDataURL()")

    paper, picture = look()
    assert paper == papers[scheme]
    page.click(f"#theme:text-is('{other}')")
    paper, redrawn = look()
    assert paper == papers[other.lower()] and redrawn != picture


def test_names_stay_text_on_the_page(job, open_page):
    page = open_page(job.report("html", path=job.proflint.write("hostile.json", hostile_trace())))
    page.fill("#timeline input[type=search]", "onerror")
    page.keyboard.press("Enter")
    for place in (".finding", "#operators", "#scope", "#picked"):
        assert MARKUP in texts(page, place)[0]
    assert page.locator("img").count() == 0


def test_a_finding_shows_its_source(job, open_page):
    lines = [f"step_{number}()" for number in range(1, 60)]
    lines[41] = f'def main(markup="{MARKUP}"):'
    job.proflint.write("src/my train.py", "\n".join(lines))
    page = open_page(job.report("html"))
    assert texts(page, ".source .marked") == [f"42{lines[41]}"]
    assert "43step_43()" in texts(page, ".source .line")
    assert page.eval_on_selector(".source", "(block) => block.scrollWidth <= block.clientWidth")


def test_without_scripts_it_shows_the_text_report(job, browser, tmp_path):
    (tmp_path / "page.html").write_text(job.report("html"))
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        assert "Batches load on the training thread" in page.inner_text("pre")


def write_ranks(job, ranks, late, late_step=None):
    """Steps of one length, since all meet in a collective."""
    for rank in range(ranks):
        trace = Trace(distributedInfo={"rank": rank, "world_size": ranks})
        for step in range(4):
            start, work = 1000 * step, 800 if rank == late and late_step in (None, step) else 300
            trace.step(step, start, 1000).kernel("gemm", start + 10, work, launch=start)
            trace.kernel("ncclKernel_AllReduce", start + 10 + work, 980 - work, launch=start + 6)
        job.proflint.write(f"run/{rank}.json", trace)


def test_the_heat_map_shows_the_late_rank_and_leads_to_it(job, open_page):
    write_ranks(job, 12, late=10, late_step=2)
    page = open_page(job.report("html", path="run"))
    assert "time outside collectives is on rank 10 in step 2" in page.text_content("#heat p")
    heat = page.locator("#heat canvas")
    heat.scroll_into_view_if_needed()
    box = heat.bounding_box()
    cell = box["x"] + 64 + 2.5 * 90, box["y"] + 16 + 10.5 * 22
    assert tip_at(page, *cell).startswith("rank 10, step 2: 1 ms\ndevice compute 800 us")
    page.mouse.click(*cell)
    settle(page)
    assert page.input_value("select[aria-label=Rank]") == "rank 10"
    assert "at step 2" in page.text_content("#view")


def test_a_straggler_is_drawn_above_a_usual_rank(job, open_page):
    write_ranks(job, 100, late=77)
    job.rules = ["--select", "comm/straggler"]
    page = open_page(job.report("html", path="run"))
    assert page.input_value("select[aria-label=Rank]") == "rank 77"
    assert page.input_value("#below select").startswith("Rank ")
    assert "on rank 77 in step" in page.text_content("#heat p")
    assert "The longest" not in page.text_content("#by-rank p")


def test_memory_is_drawn_with_its_peak_and_owners(proflint, open_page):
    dump = proflint.write("dump", Job().train())
    page = open_page(proflint.run("check", dump, "--format=html").stdout)
    assert page.locator("#memory .bar").count() > 50 and page.locator("#timeline").count() == 0
    assert "optimizer state 512 MiB" in page.eval_on_selector("#memory .peak", "(bar) => bar.tip")
    assert any("model.py:13 in forward" in cell for cell in texts(page, "#memory td"))
