version: 1
name: File invoices by year
files: { ~/.task/start.txt: ./_start/files-sort-invoices.txt }
before:
  - use: _prepare.yaml
  - open: [pcmanfm, ~/work/invoices]
steps:
  - agent: >-
      The folder ~/work/invoices, which is open, has invoices named COMPANY-YEAR-MONTH.txt. In it, make one folder for
      each year, named like 2024, and move each invoice into its year's folder. Leave any other file where it is.
  - expect:
      command:
        - ~/.task/check
        - The folder 2022 has its invoices
        - |
          holds('invoices/2022', ['birch-2022-09.txt', 'cedar-2022-12.txt', 'larch-2022-05.txt'], 'invoices')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The folder 2023 has its invoices
        - |
          holds('invoices/2023', ['alder-2023-11.txt', 'birch-2023-03.txt', 'cedar-2023-06.txt'], 'invoices')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The folder 2024 has its invoices
        - |
          holds('invoices/2024', ['alder-2024-02.txt', 'birch-2024-07.txt', 'larch-2024-10.txt'], 'invoices')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The folder 2025 has its invoices
        - |
          holds('invoices/2025', ['alder-2025-01.txt', 'cedar-2025-04.txt'], 'invoices')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Only the budget is left beside the folders
        - |
          same(work.names('invoices'), ['2022', '2023', '2024', '2025', 'budget-2024.txt'], 'the list of invoices')
          intact('invoices/budget-2024.txt')
      timeoutMs: 3000
