rules:
  - id: acme/host-branch
    summary: A branch of the graph runs on the host and feeds the accelerator
    why: The consumer waits for the branch, and then for the copy of its result.
    severity: auto
    most_severity: warning  # The saving is an upper bound.
    checker: acme/host-branch
    formats: [tfprof]
    needs: [graph, steps]
    params:
      limit: {value: 1ms, doc: Time in each step from which a branch is reported.}
    message: "{nodes} nodes on the host hold up each step for {time_ns} to compute {input} for {consumer}."
    fix: Move them into the input pipeline if no gradient flows through them, or use operators that have a device kernel.
    cases:
      - name: decoding feeds a convolution
        tables: &graph
          graph:
            - {name: conv, device: "/device:GPU:0"}
            - {name: resize, parent: 0, device: "/device:CPU:0"}
            - {name: decode, parent: 1, device: "/device:CPU:0"}
            - {name: weights, parent: 0, device: "/device:GPU:0"}
        events:
          - &step {name: step, kind: annotation, role: step, start_ns: 0, dur_ns: 100ms}
          - &decode {name: DecodeJpeg, node: 2, start_ns: 10ms, dur_ns: 20ms}
          - &resize {name: ResizeBilinear, node: 1, start_ns: 30ms, dur_ns: 10ms}
        expect: [{subject: resize, saving: 30ms, severity: warning, message: 2 nodes}]
      - name: the accelerator has other work meanwhile
        tables: *graph
        events: [*step, *decode, *resize, {name: gemm, kind: kernel, launch_ns: 0, start_ns: 1ms, dur_ns: 98ms}]
        expect: []
      - name: the host only takes the result
        tables:
          graph:
            - {name: summary, device: "/device:CPU:0"}
            - {name: conv, parent: 0, device: "/device:GPU:0"}
        events: [*step, {name: ImageSummary, node: 0, start_ns: 10ms, dur_ns: 30ms}]
        expect: []
