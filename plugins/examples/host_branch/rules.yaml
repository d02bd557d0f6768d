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
    message: "{nodes} nodes on the host take {time_ns} a step to compute {input} for {consumer}."
    fix: Move them into the input pipeline if no gradient flows through them, or use operators that have a device kernel.
    cases:
      - name: decoding feeds a convolution
        tables:
          steps: &steps [{dur_ns: 100ms, repeat: 2}]
          graph:
            - {name: conv, device: "/device:GPU:0"}
            - {name: resize, parent: 0, device: "/device:CPU:0", steady_host_ns: 20ms}
            - {name: decode, parent: 1, device: "/device:CPU:0", steady_host_ns: 40ms}
            - {name: weights, parent: 0, device: "/device:GPU:0"}
        expect: [{subject: resize, saving: 30ms, severity: warning, message: 2 nodes}]
      - name: the host only takes the result
        tables:
          steps: *steps
          graph:
            - {name: summary, device: "/device:CPU:0", steady_host_ns: 60ms}
            - {name: conv, parent: 0, device: "/device:GPU:0"}
        expect: []
