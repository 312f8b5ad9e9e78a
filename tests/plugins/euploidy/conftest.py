import pytest


@pytest.fixture
def fit(cli, tmp_path):
    def run(frame, *options, outcome="Result", patient="Patient"):
        frame.to_csv(path := tmp_path / "cohort.csv", index=False)
        return cli("euploidy", "fit", path, "--outcome", outcome, "--patient", patient, "--json", *options)

    return run
