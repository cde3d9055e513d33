import pytest


@pytest.mark.parametrize("setting", ["precision=0.01", "decide=0.01", "exhaustive_limit=1000"])
def test_the_benchmark_takes_settings_that_its_exact_parts_cannot(succeeds, setting):
    assert "expert" in succeeds("run", "experiment=benchmark", setting, "--dry-run")
