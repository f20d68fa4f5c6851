version: 1
name: Export part of a sheet as CSV
files: { ~/.task/start.txt: ./_start/calc-export-csv.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/shipments.ods], window: shipments.ods }
steps:
  - agent: >-
      From ~/work/shipments.ods, which is open, make the comma-separated file ~/work/carrier.csv. It must have the
      header and the rows in their order, but neither the cancelled shipments nor the Margin column. The file
      shipments.ods must stay as it is.
  - expect:
      command:
        - ~/.task/check
        - The header has no Margin
        - |
          same(work.csv('carrier.csv')[:1], [['Shipment', 'Carrier', 'Status', 'Weight']], 'the header')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Just the cancelled shipments are gone
        - |
          seen = [row[0] for row in work.csv('carrier.csv')[1:] if row]
          same(seen, ['SH-01', 'SH-03', 'SH-04', 'SH-06', 'SH-08'], 'column 1')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Each row is whole, and the spreadsheet is as it was
        - |
          rows = [row for row in start.sheet('shipments.ods', 'Shipments').rows()[1:] if row[2] != 'Cancelled']
          same(work.csv('carrier.csv')[1:], [[*row[:3], f'{row[4]:g}'] for row in rows], 'the list')
          intact('shipments.ods')
      timeoutMs: 3000
