version: 1
name: Sum sales by region on a new sheet
files: { ~/.task/start.txt: ./_start/calc-region-summary.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/sales.ods], window: sales.ods }
steps:
  - agent: >-
      In ~/work/sales.ods, which is open, add a sheet named Summary. Give it the headings Region in A1 and Total in
      B1. Below them, list each region of the Sales sheet once, from A to Z, with a formula beside it that adds up
      that region's amounts. Leave the Sales sheet as it is, and save the file.
  - expect:
      command:
        - ~/.task/check
        - Summary has its headings and regions
        - |
          values('sales.ods', 'Summary', 'A1:A6', ['Region', 'East', 'North', 'South', 'West', ''])
          values('sales.ods', 'Summary', 'B1', ['Total'])
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The totals are right, and Sales is as it was
        - |
          values('sales.ods', 'Summary', 'B2:B5', [4312, 3588, 2088, 1862])
          kept('sales.ods', 'Sales', 'A1:C60')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The totals are formulas
        - |
          formulas('sales.ods', 'Summary', 'B2:B5')
      timeoutMs: 3000
