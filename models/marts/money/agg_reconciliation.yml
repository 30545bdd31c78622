models:
  - name: agg_reconciliation
    description: One row per period of a bill and model, and per surface, tier and token type where the bill has them.
    columns:
      - name: period_start
        data_type: date
        description: The first day, in the bill's own time zone.
      - name: period_end
        data_type: date
        description: The last day, included.
      - name: vendor
        data_type: varchar
        description: Who bills; `unknown` if neither the file nor the model's name says.
      - name: model
        data_type: varchar
        description: Null for a line that names no model.
      - name: surface
        data_type: varchar
        description: Null where the bill does not give it.
      - name: service_tier
        data_type: varchar
        description: Null where the bill does not give it.
      - name: token_type
        data_type: varchar
        description: >-
          `input` (uncached), `cache_read`, `cache_write`, `output`, `tools` or `other`. Null where the bill does not
          give it.
      - name: currency
        data_type: varchar
        description: The bill's. Only USD is compared.
      - name: billed_amount
        data_type: decimal(38,15)
        description: Null for calls with no bill line.
      - name: computed_usd
        data_type: decimal(38,15)
        description: Null for a bill line with no priced calls.
      - name: gap_usd
        data_type: decimal(38,15)
        description: Billed less computed. With only a usage export, the gap in tokens at the computed rate.
      - name: billed_tokens
        data_type: bigint
        description: Null unless the bill or a usage export has token counts.
      - name: computed_tokens
        data_type: bigint
        description: The calls' tokens of this type.
      - name: calls
        data_type: bigint
        description: The calls compared. A call is in the row of each token type.
      - name: rejected_calls
        data_type: bigint
        description: Calls that were rejected. They may have been billed, and are in no other figure.
      - name: cause
        data_type: varchar
        description: "`matched`, or the likely cause of the gap. docs/bills.md lists them."
      - name: evidence
        data_type: varchar
        description: Why that cause is likely.
      - name: unexplained_usd
        data_type: decimal(38,15)
        description: The part of the gap that the cause does not account for.
