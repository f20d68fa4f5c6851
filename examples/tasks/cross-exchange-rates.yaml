version: 1
name: Convert expenses at published rates
files: { ~/.task/start.txt: ./_start/cross-exchange-rates.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/expenses.ods], window: expenses.ods }
  - open: { command: [~/.task/browse], window: Exchange rates }
steps:
  - agent: >-
      The expenses in ~/work/expenses.ods are from March. Fill its Rate column with March's rates from the site in
      Firefox. Both are open. Fill the Euros column with formulas that multiply each amount by its rate, with no
      rounding. Change nothing else, and save the file.
  - expect:
      command:
        - ~/.task/check
        - The rates are those of March
        - |
          values('expenses.ods', 'Expenses', 'D2:D6', [0.085, 1.06, 1.18, 0.085, 0.92])
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The euros are right, and the expenses are as they were
        - |
          values('expenses.ods', 'Expenses', 'E2:E6', [357, 91.16, 75.52, 32.3, 1150])
          kept('expenses.ods', 'Expenses', 'A1:C40')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The euros are formulas
        - |
          formulas('expenses.ods', 'Expenses', 'E2:E6')
      timeoutMs: 3000
