models:
  - {name: int_shapes, description: "One row per reporter, route, model, mode and day among the pending records."}
  - {name: int_reported, description: "One row per pending record, with its counts as sent and its shape row."}
  - {name: int_spans, description: "One row per span of the pending traces, with its parent."}
  - {name: int_restating_spans, description: One row per span whose usage would only restate a descendant's.}
  - {name: int_repeat_candidates, description: "One row per pending record that may repeat another, with its counts."}
  - {name: int_identities, description: "One row per such record: which call it is, and whether it is the best."}
  - {name: int_merged_labels, description: One row per call among those records.}
  - {name: int_merged_calls, description: "One row per pending call, rejected ones included."}
  - {name: int_task_matches, description: One row per combination of labels that a task rule matches.}
  - {name: int_calls, description: "One row per pending call, with its final dimensions."}
  - {name: int_billed_parts, description: "One row per accepted call, and one more if an advisor did part of it."}
  - {name: int_part_costs, description: "One row per billed part, with its cost by kind of token."}
  - {name: int_advisor_costs, description: One row per call with an advisor.}
  - {name: int_priced_calls, description: "One row per accepted call, with its cost."}
  - {name: int_current_bill_lines, description: One row per bill line that no newer or better export replaces.}
  - {name: int_bill_slots, description: One row per vendor and quarter of an hour that a bill covers.}
  - {name: int_bill_cells, description: "One row per period, model and whatever finer detail the bill has."}
  - {name: int_call_cells, description: The calls at the same grain.}
  - {name: int_latest_day, description: One row. The day that forecasts start from.}
  - {name: int_spend_trends, description: One row per forecast series and weekday.}
  - {name: int_quality_alerts, description: One row per alert about data quality.}

unit_tests:
  - name: rule_7_a_shared_id_merges_unless_two_final_records_disagree
    model: int_identities
    given:
      - input: ref('int_repeat_candidates')
        format: csv
        rows: |
          read_id,record_key,link_key,vendor,vendor_is_guessed,reporter,is_final,is_floor,is_restatement,input_tokens,output_tokens
          1,11,1,openai,false,provider,false,true,false,10,1
          1,12,1,openai,false,provider,true,false,false,10,50
          1,13,1,openai,false,litellm,true,false,false,10,55
          1,21,2,openai,false,provider,true,false,false,10,50
          1,22,2,openai,false,provider,true,false,false,10,70
          1,31,3,openai,false,provider,true,false,false,10,50
          1,32,3,azure,false,provider,true,false,false,10,50
    expect:
      rows:
        - {record_key: 11, call_key: 12, duplicate_reason: same_call}
        - {record_key: 12, call_key: 12, duplicate_reason: null}
        - {record_key: 13, call_key: 12, duplicate_reason: same_call}
        - {record_key: 21, call_key: 21, duplicate_reason: null}
        - {record_key: 22, call_key: 22, duplicate_reason: null}
        - {record_key: 31, call_key: 31, duplicate_reason: null}
        - {record_key: 32, call_key: 32, duplicate_reason: null}
