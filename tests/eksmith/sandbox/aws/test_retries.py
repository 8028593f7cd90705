from tests.support.emulated_aws import refused, unique


def test_a_call_that_the_sdk_sends_again_counts_once(aws):
    ssm, parameter = aws.client("ssm"), {"Name": f"/{unique()}", "Value": "v", "Type": "String"}
    attempts_seen = []

    def lose_the_first_answer(attempts, **_):
        attempts_seen.append(attempts)
        return 0.001 if attempts == 1 else None

    ssm.meta.events.register("needs-retry.ssm.PutParameter", lose_the_first_answer)
    try:
        assert ssm.put_parameter(**parameter)["Version"] == 1
    finally:
        ssm.meta.events.unregister("needs-retry.ssm.PutParameter", lose_the_first_answer)
    assert attempts_seen == [1, 2]
    with refused("ParameterAlreadyExists", "already exists"):
        ssm.put_parameter(**parameter)
