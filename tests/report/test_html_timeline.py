"""Works the HTML report's timeline in a browser."""

import json
import re

import pytest
from support.browser import settle, texts, tip_at
from support.jobs import LOADER
from support.trace import Trace

ROW = 17
GEMM = "void cutlass::Kernel<cutlass_80_tensorop_s1688gemm_64x64>(Params)"
SHAPES = {"Input Dims": [[64, 32], [32, 16]], "Input type": ["float", "float"]}


def gpu_job(loading=(6000, 6000, 6000, 6000, 9000, 6000), work=2000, **header):
    """Each step loads a batch, then waits for a matmul and an all-reduce of 1 ms."""
    trace, now = Trace(**header), 0
    for step, wait in enumerate(loading):
        begun, length = now + wait, wait + work + 2000
        trace.step(step, now, length).annotation(LOADER, now, wait)
        trace.python("net.py(7): forward", begun, 900).op("aten::mm", begun + 100, 700, SHAPES)
        trace.call("cudaLaunchKernel", begun + 200, 500).device("kernel", GEMM, begun + 700, work)
        trace.kernel("ncclKernel_AllReduce", begun + 700 + work, 1000, launch=begun + 920, stream=9)
        trace.call("cudaDeviceSynchronize", begun + 950, work + 760)
        now += length
    return trace


class Timeline:
    """Places are a strip's title and a share of the width."""

    def __init__(self, page):
        self.page = page

    def place(self, title, share, pane="recorded", row=0):
        self.page.locator(f".pane.{pane}").scroll_into_view_if_needed()
        strip = self.page.locator(f".pane.{pane} .title", has_text=title).first.bounding_box()
        canvas = self.page.locator(f".pane.{pane} canvas").bounding_box()
        return canvas["x"] + share * canvas["width"], strip["y"] + (row + 0.6) * ROW

    def tip(self, *place, **more):
        return tip_at(self.page, *self.place(*place, **more))

    def pixel(self, *place, pane="recorded"):
        """Red, green, blue and opacity, as drawn."""
        settle(self.page)
        return self.page.eval_on_selector(
            f".pane.{pane} canvas",
            """(canvas, [x, y]) => {
                 const { left, top } = canvas.getBoundingClientRect();
                 const copy = new OffscreenCanvas(1, 1).getContext("2d");
                 copy.drawImage(canvas, Math.round(left - x), Math.round(top - y - 5));
                 return [...copy.getImageData(0, 0, 1, 1).data];
               }""",
            list(self.place(*place, pane=pane)),
        )

    def picture(self):
        settle(self.page)
        return self.page.eval_on_selector(".recorded canvas", "(canvas) => canvas.toDataURL()")

    def status(self):
        settle(self.page)
        return self.page.text_content("#view")

    def remark(self):
        settle(self.page)
        return self.page.text_content("#below span.dim").strip()

    def span_ms(self):
        number, unit = self.status().split()[:2]
        return float(number) * {"s": 1e3, "ms": 1, "us": 1e-3, "ns": 1e-6}[unit]


@pytest.fixture
def show(proflint, open_page):
    def function(trace, *args, rules="input/no-workers", **options):
        path = proflint.write("trace.json", trace) if isinstance(trace, Trace) else trace
        html = proflint.run("check", path, "--select", rules, "--format=html", *args).stdout
        return Timeline(open_page(html, **options))

    return function


def test_it_opens_on_a_typical_step_whose_events_tell_their_details(show):
    timeline = show(gpu_job())
    assert re.fullmatch(r"10.4 ms in view, at step [0-35], a typical one.", timeline.status())
    assert timeline.tip("Steps", 0.5, pane="head").startswith("step ")
    assert timeline.tip("Time goes to", 0.3, pane="head").startswith("input\n6 ms")
    assert timeline.tip("operators", 0.3).startswith(LOADER)
    assert timeline.tip("runtime calls", 0.8).startswith("cudaDeviceSynchronize")
    name, *details = timeline.tip("stream 7", 0.75).splitlines()
    assert "gemm" in name and "void" not in name
    assert details[0].startswith("kernel, 2 ms, from ")
    assert details[1:] == [
        "launched 500 us earlier",
        "operator: aten::mm",
        "inputs: [[64,32],[32,16]] float32,float32",
        "at net.py:7 in forward",
        GEMM,
    ]


def test_a_long_path_does_not_hide_its_line(proflint, show):
    trace = gpu_job().to_bytes().replace(b"net.py", b"folder/" * 40 + b"net.py")
    timeline = show(proflint.write("deep.json", trace))
    assert "at net.py:7 in forward" in timeline.tip("stream 7", 0.75).splitlines()


def test_a_collective_is_not_coloured_as_compute(show):
    timeline = show(gpu_job())
    timeline.page.uncheck("text=Launch arrows")
    red, green, blue, _ = timeline.pixel("stream 7", 0.8)
    assert green > max(red, blue)
    red, green, blue, _ = timeline.pixel("stream 9", 0.92)
    assert min(red, blue) > green


def test_a_click_on_a_finding_shows_its_worst_instance_above_the_replayed_step(show):
    timeline = show(gpu_job())
    page = timeline.page
    assert page.input_value("#below select") == "With all fixes"
    assert timeline.remark().endswith("shorter. Each finding's saving is the mean of 6 steps.")
    before = timeline.pixel("stream 7", 0.31)
    page.click(".finding h3")
    assert "step 4. The worst instance of input/no-workers accounts for 9 ms." in timeline.status()
    assert page.get_attribute(".finding", "aria-current") == "true"
    red, green, _, opacity = timeline.pixel("stream 7", 0.31)
    assert red > green and opacity > before[3]
    assert page.input_value("#below select") == "With this fix"
    recorded, replayed = texts(page, "#below .paired > b")
    assert recorded == "13 ms" and 4 <= float(replayed.split()[0]) < 6.5
    # The kernel that began after 9.7 ms now begins after 0.7.
    assert "gemm" in timeline.tip("stream 7", 0.12, pane="below")
    assert timeline.tip("stream 7", 0.8, pane="below") == ""


def test_the_replayed_step_is_as_much_shorter_as_the_finding_says(proflint, show):
    timeline = show(gpu_job(loading=[6000] * 6))
    [finding] = proflint.findings("input/no-workers", "trace.json")
    timeline.page.click(".finding h3")
    recorded, replayed = (float(ms.split()[0]) for ms in texts(timeline.page, "#below .paired > b"))
    assert recorded - replayed == pytest.approx(finding["saving_ms"], rel=0.01)
    assert "The finding's" not in timeline.remark()


def test_a_step_that_gains_more_than_the_finding_says_tells_why(show):
    timeline = show(gpu_job())
    timeline.page.click(".finding h3")
    stated = re.search(r"about (\S+ ms)", timeline.page.text_content(".saving"))[1]
    assert timeline.remark().endswith(f"shorter. The finding's {stated} is the mean of 6 steps.")
    timeline.page.keyboard.press(",")
    timeline.page.keyboard.press(",")
    assert timeline.remark() == "Only step 4 is replayed."
    timeline.page.click("#below >> text=Go there")
    assert "at step 4" in timeline.status()


def test_a_replay_names_its_rank_and_says_that_the_finding_is_a_mean(proflint, show):
    for rank, wait in enumerate([4000, 4000, 7000]):
        header = {"distributedInfo": {"rank": rank, "world_size": 3}}
        proflint.write(f"run/{rank}.json", gpu_job([wait] * 6, **header))
    [finding] = proflint.findings("input/no-workers", "run")
    timeline = show("run")
    timeline.page.click(".finding h3")
    rank = f"rank {finding['spans'][0]['rank']}"
    assert f", on {rank}." in timeline.status() and f" of {rank} is " in timeline.remark()
    assert timeline.remark().endswith("is a mean for all ranks.")


def test_a_finding_with_no_replay_says_why(show):
    trace = gpu_job()
    trace.events = [each for each in trace.events if each["name"] != "cudaLaunchKernel"]
    timeline = show(trace)
    timeline.page.click(".finding h3")
    assert timeline.remark().startswith(
        "The step cannot be replayed: it does not say what launched"
    )


def test_many_short_instances_are_shown_with_their_saving_and_then_closely(show):
    trace = Trace()
    for step in range(6):
        trace.step(step, 20_000 * step, 20_000)
        for at in range(20_000 * step, 20_000 * (step + 1), 50):
            trace.op("aten::add", at, 45).kernel("tiny", at + 20, 3, launch=at + 10)
    timeline = show(trace, rules="launch/small-kernels")
    timeline.page.click(".finding h3")
    assert timeline.span_ms() > 20
    timeline.page.click("text=Zoom to it")
    assert timeline.span_ms() < 2 and "The worst instance" in timeline.status()


def test_a_row_of_evidence_leads_to_its_instance(show):
    timeline = show(gpu_job(loading=(6000, 7000, 6000, 6000, 9000, 6000)))
    timeline.page.click(".finding tr:has-text('7 ms')")
    assert re.search("at step 1.* This instance of input/no-workers lasts 7 ms.", timeline.status())


def test_a_finding_with_no_instances_leads_to_what_it_names(show):
    trace = Trace()
    for step in range(6):
        trace.step(step, 1000 * step, 1000)
        trace.op("aten::mm", 1000 * step, 600)
        for at, name in enumerate(["add", "mul", "relu", "sum"]):
            trace.op(f"aten::{name}", 1000 * step + 600 + 100 * at, 100)
    timeline = show(trace, rules="compute/hot-op")
    timeline.page.click(".finding >> text=Show")
    assert "aten::mm" in timeline.page.text_content("#picked")
    assert timeline.page.get_attribute(".finding", "aria-current") == "true"


def test_a_long_run_leads_to_its_longest_step_and_has_no_gaps_between_steps(show):
    trace, now = Trace(), 0
    for step in range(6100):
        length = 300 if step == 4321 else 100
        trace.step(step, now, length).op("aten::mm", now, length)
        now += length
    timeline = show(trace)
    timeline.page.click("#by-step .bar[style*='height: 100%']")
    assert "at step 4321" in timeline.status()
    timeline.page.keyboard.press("s")
    assert "short, not kept one by one" in timeline.tip("Steps", 0.9, pane="head")


def test_steps_that_run_at_once_have_a_row_each_and_one_of_causes(proflint, show):
    events = []
    for start in range(0, 6000, 500):
        times = {"ph": "X", "pid": 1, "tid": 1 + start // 500 % 2, "ts": start, "dur": 950}
        node = {"op_name": "Conv", "provider": "CPUExecutionProvider"}
        events.append({"cat": "Node", "name": "a_kernel_time", "args": node, **times})
        events.append({"cat": "Session", "name": "model_run", "args": {}, **times})
    path = proflint.write("runs.json", json.dumps(events))
    timeline = show(path)
    steps = {timeline.tip("Steps", 0.8, pane="head", row=row).split(":")[0] for row in (0, 1)}
    assert len(steps - {""}) == 2
    [scene] = scenes_of(proflint.run("check", path, "--format=html").stdout)
    boxes = scene["causes"]["boxes"]
    assert all(later >= length for later, length in zip(boxes[3::3], boxes[1::3], strict=False))


def test_the_mouse_zooms_and_pans(show):
    timeline = show(gpu_job())
    mouse, whole = timeline.page.mouse, timeline.span_ms()
    mouse.move(*timeline.place("stream 7", 0.75))
    timeline.page.keyboard.down("Control")
    for _ in range(3):
        mouse.wheel(0, -100)
        settle(timeline.page)
    timeline.page.keyboard.up("Control")
    assert timeline.span_ms() < whole / 2
    assert "gemm" in timeline.tip("stream 7", 0.75)

    mouse.dblclick(*timeline.place("stream 7", 0.75))
    assert timeline.span_ms() == pytest.approx(2.4)
    assert "operator: aten::mm" in timeline.page.text_content("#picked")
    mouse.move(*timeline.place("stream 7", 0.8))
    mouse.down()
    mouse.move(*timeline.place("stream 7", 0.2), steps=4)
    mouse.up()
    assert timeline.tip("stream 9", 0.5).startswith("ncclKernel")
    timeline.page.click("#timeline button:text-is('All')")
    assert timeline.span_ms() == pytest.approx(63, rel=0.01)


def test_the_keyboard_does_it_all(show):
    timeline = show(gpu_job())
    press, whole = timeline.page.keyboard.press, timeline.span_ms()
    timeline.page.focus(".finding button")
    press("Enter")
    assert "at step 4" in timeline.status()
    press(",")
    assert "at step 3" in timeline.status()
    press("w")
    assert timeline.span_ms() == pytest.approx(whole / 1.5, rel=0.01)
    before = timeline.picture()
    press("d")
    assert timeline.picture() != before
    press("a")
    press("0")
    assert timeline.span_ms() == whole
    press("c")
    assert timeline.page.is_checked("text=Critical path")


def test_search_counts_fades_and_goes_to_each_match(show):
    timeline = show(gpu_job())
    page, before = timeline.page, timeline.pixel("stream 7", 0.8)
    page.keyboard.press("/")
    page.keyboard.type("allreduce")
    assert page.text_content("#matches") == "6 found"
    assert timeline.pixel("stream 7", 0.8) != before
    places = []
    for _ in range(2):
        page.keyboard.press("Enter")
        places.append(page.text_content("#picked"))
    assert all(each.startswith("ncclKernel") for each in places) and places[0] != places[1]


def test_the_critical_path_fades_what_the_step_does_not_wait_for(show):
    trace = gpu_job()
    for step in [each for each in trace.events if each["name"].startswith("ProfilerStep")]:
        end = step["ts"] + step["dur"]
        trace.kernel("side", end - 3000, 1500, launch=end - 3070, stream=11)
    timeline = show(trace)
    timeline.page.uncheck("text=Launch arrows")
    on, off = timeline.pixel("stream 7", 0.8), timeline.pixel("stream 11", 0.8)
    timeline.page.check("text=Critical path")
    assert timeline.pixel("stream 7", 0.8) == on
    assert timeline.pixel("stream 11", 0.8)[0] > off[0] + 50


def test_arrows_lead_from_launches_to_kernels(show):
    timeline = show(gpu_job())
    with_arrows = timeline.picture()
    timeline.page.uncheck("text=Launch arrows")
    without = timeline.picture()
    assert without != with_arrows
    timeline.page.check("text=Launch arrows")
    assert timeline.picture() == with_arrows


def test_a_lane_opens_to_all_its_rows(show):
    trace = gpu_job()
    for step in [each for each in trace.events if each["name"].startswith("ProfilerStep")]:
        for depth in range(1, 9):
            trace.op(f"level{depth}", step["ts"] + 10 * depth, 3000 - 20 * depth)
    timeline = show(trace)
    assert "level8" not in timeline.tip("operators", 0.2, row=8)
    timeline.page.click(".recorded .title:has-text('operators')")
    assert timeline.tip("operators", 0.2, row=8).startswith("level8")


def test_the_baseline_is_drawn_under_the_run(proflint, show):
    proflint.write("old.json", gpu_job(work=500))
    timeline = show(gpu_job(), "--baseline", "old.json")
    assert timeline.page.input_value("#below select") == "The baseline"
    assert texts(timeline.page, "#below .paired > b") == ["10 ms", "8.5 ms"]
    assert "kernel, 500 us" in timeline.tip("stream 7", 0.69, pane="below")


def test_a_snapshot_shows_the_slice_that_it_kept(proflint, show):
    proflint.run("snapshot", proflint.write("run.json", gpu_job()), "-o", "run.snapshot")
    timeline = show("run.snapshot")
    assert "A snapshot keeps only this part" in timeline.status()
    assert timeline.tip("thread", 0.5).startswith(f"{LOADER}\nannotation, 9 ms")


def test_a_phone_needs_no_sideways_scrolling_and_pinches(show):
    timeline = show(gpu_job(), width=375, has_touch=True, is_mobile=True)
    page = timeline.page
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.tap(".finding button")
    page.touchscreen.tap(*timeline.place("stream 7", 0.8))
    assert "gemm" in page.text_content("#picked")

    whole, (x, y) = timeline.span_ms(), timeline.place("operators", 0.5)
    screen = page.context.new_cdp_session(page)
    for kind, apart in [
        ("touchStart", 30),
        ("touchMove", 45),
        ("touchMove", 60),
        ("touchMove", 90),
    ]:
        fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert timeline.span_ms() < whole / 1.5


def scenes_of(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html, re.DOTALL)[1])[
        "scenes"
    ]


def test_short_kernels_are_summed_up_without_losing_their_time(proflint):
    trace = Trace()
    for step in range(100):
        trace.step(step, 10_000 * step, 10_000).annotation(LOADER, 10_000 * step, 6000)
        for at in range(10_000 * step + 6000, 10_000 * step + 10_000, 10):
            trace.kernel("tiny", at + 1, 8, launch=at)
    path = proflint.write("long.json", trace)
    [scene] = scenes_of(proflint.run("check", path, "--format=html").stdout)
    [stream] = [lane for lane in scene["lanes"] if "stream" in lane["title"]]
    kept, crowds = stream["boxes"][1::3], stream["crowds"]
    assert 400 <= len(kept) < 10_000
    assert len(kept) + sum(crowd[2] for crowd in crowds) == 40_000
    assert sum(kept) + sum(sum(crowd[4::2]) for crowd in crowds) == 40_000 * 8000


def test_the_page_stays_small_whatever_the_names(proflint):
    trace = Trace()
    for step in range(5):
        trace.step(step, 10**6 * step, 10**6)
        for at in range(10**6 * step, 10**6 * (step + 1), 100):
            trace.op(f"op{at}" * 25, at, 90 if at == 777_700 else 10)
    page = proflint.run("check", proflint.write("many.json", trace), "--format=html").stdout
    assert len(page.encode()) < 5_000_000 and "op777700" in json.dumps(scenes_of(page))
