version: 1
name: Name scans after what they hold
files: { ~/.task/start.txt: ./_start/cross-rename-scans.txt }
before:
  - use: _prepare.yaml
  - open: [pcmanfm, ~/work/scans]
steps:
  - agent: >-
      Each file in ~/work/scans, which is open, is a delivery note. Rename each after the note's own number, which is
      written in it, as in DN-1234.txt. Do not change what the files hold.
  - expect:
      command:
        - ~/.task/check
        - Scans 1 to 4 have their numbers
        - |
          intact('scans/DN-4471.txt', 'scans/scan1.txt')
          intact('scans/DN-0932.txt', 'scans/scan2.txt')
          intact('scans/DN-7718.txt', 'scans/scan3.txt')
          intact('scans/DN-2205.txt', 'scans/scan4.txt')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Scans 5 to 8 have their numbers
        - |
          intact('scans/DN-0958.txt', 'scans/scan5.txt')
          intact('scans/DN-7740.txt', 'scans/scan6.txt')
          intact('scans/DN-4503.txt', 'scans/scan7.txt')
          intact('scans/DN-2261.txt', 'scans/scan8.txt')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The folder has nothing else
        - |
          numbers = [932, 958, 2205, 2261, 4471, 4503, 7718, 7740]
          same(work.names('scans'), [f'DN-{number:04}.txt' for number in numbers], 'the list of scans')
      timeoutMs: 3000
