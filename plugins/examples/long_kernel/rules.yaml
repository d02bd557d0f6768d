rules:
  - id: acme/long-kernel
    summary: One kernel holds the device for too long
    why: On a device that is shared with a server, each request may wait for the longest kernel.
    severity: warning
    checker: acme/long-kernel
    needs: [steps, device]
    params:
      limit: {value: 20ms, doc: The longest that one kernel may run.}
    message: "{name} ran for {dur_ns}, which is over {limit}."
    fix: Split its work into chunks, or use a smaller batch, which changes how training converges.
    cases:
      - name: a kernel of 30 ms
        events:
          - &step {name: step, kind: annotation, role: step, start_ns: 0, dur_ns: 50ms}
          - {name: sgemm, kind: kernel, launch_ns: 1ms, start_ns: 2ms, dur_ns: 30ms}
        expect: [{subject: sgemm, message: ran for 30 ms}]
      - name: two kernels of 15 ms
        events:
          - *step
          - {name: sgemm, kind: kernel, launch_ns: 1ms, start_ns: 2ms, dur_ns: 15ms, repeat: 2, every: 16ms}
        expect: []
