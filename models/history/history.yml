models:
  - name: history_daily
    description: One row per day, task class, route, model, effort, tier and source format, with every sum that a mart needs.
  - name: history_traces
    description: One row per trace, with its sums and the inputs to the estimate of carried reasoning.
  - name: history_inputs
    description: One row per input of the last finished build, and per day and read that it changed.
