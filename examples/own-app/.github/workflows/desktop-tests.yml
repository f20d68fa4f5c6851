name: Desktop tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  flows:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      # Set the repository variable DESKHAND_SOURCE to deskhand's Git address, as URL.git#COMMIT.
      - name: Build the base image
        env:
          SOURCE: ${{ vars.DESKHAND_SOURCE }}
        run: docker build --target slim --tag deskhand:slim "${SOURCE:?Set the variable DESKHAND_SOURCE}"
      - name: Add the app
        run: docker build --tag split-bill-tests .
      - name: Run the flows
        run: docker run --rm --volume "$PWD:/host/project" split-bill-tests test flows --out results
      - name: Keep the report and the JUnit file
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: desktop-tests
          path: results
