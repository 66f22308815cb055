"""The `az` shim, and the variables for Azure's credentials."""

import json
import subprocess

import jwt
import pytest

from support.hosts import address_in, post_call, result_of, serve_on
from support.processes import posix_only
from workiq_contract.service import RESOURCE_URI, SCOPE
from workiq_harness.programs.host import MockHost

GET_TOKEN = ("az", "account", "get-access-token")
BARE = ("--query", "accessToken", "-o", "tsv")
MODEL = "https://cognitiveservices.azure.com"
PRINCIPAL = {"AZURE_CLIENT_ID": "a", "AZURE_TENANT_ID": "b"}


def test_a_token_opens_work_iq_as_the_acting_user(serve, shim, hosted):
    serve(user="wei")
    token = json.loads(shim(*GET_TOKEN, "--resource", RESOURCE_URI).stdout)["accessToken"]
    assert address_in(result_of(post_call(hosted, token))).startswith("wei@")


@pytest.mark.slow
def test_a_script_can_query_the_output(shim):
    token = shim(*GET_TOKEN, "--scope", f"{MODEL}/.default", *BARE).stdout.strip()
    assert jwt.decode(token, options={"verify_signature": False})["aud"] == MODEL
    assert shim("az", "account", "show", "--query", "user.type").stdout == '"user"\n'
    assert shim("az", "--version").returncode == shim("az", "login").returncode == 0


@pytest.mark.slow
def test_a_refusal_is_entras_and_no_problem(serve, shim):
    mock = serve(faults=("consent-required",))
    ended = shim(*GET_TOKEN, "--scope", SCOPE)
    assert (ended.returncode, ended.stdout, mock.log.problem_count) == (1, "", 0)
    assert "AADSTS65001" in ended.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("group list", "`az group list`"),
        ("login -p PLANTED --service-principal", "`az login --service-principal`"),
        ("account list --query [0].id", "[0].id"),
        ("account show -o table", "table"),
    ],
)
def test_anything_else_is_named_and_fails_the_run(serve, shim, arguments, named):
    mock = serve()
    ended = shim("az", *arguments.split())
    assert (ended.returncode, mock.log.problem_count) == (2, 1)
    assert named in ended.stderr
    assert "PLANTED" not in ended.stderr


@pytest.mark.parametrize(
    ("base", "credential"),
    [
        ({"AZURE_TOKEN_CREDENTIALS": "prod"}, "AzureCliCredential"),
        (PRINCIPAL, "AzureCliCredential"),
        (PRINCIPAL | {"AZURE_CLIENT_SECRET": "c"}, "EnvironmentCredential"),
        (PRINCIPAL | {"AZURE_FEDERATED_TOKEN_FILE": "c"}, "WorkloadIdentityCredential"),
    ],
)
def test_no_managed_identity_is_left_to_find(host, serve, base, credential):
    variables = host.environment(base | {"MSI_ENDPOINT": "http://localhost:1"})
    assert (variables["AZURE_TOKEN_CREDENTIALS"], variables["MSI_ENDPOINT"]) == (credential, "")


@pytest.mark.slow
@posix_only("its stand-in for `az` is a shell script")
@pytest.mark.parametrize("allowed", ["mine.openai.azure.com", "api.example"])
def test_the_real_az_is_asked_only_for_an_allowed_azure_model(tmp_path, allowed):
    real = tmp_path / "az"
    real.write_text('#!/bin/sh\necho "{\\"accessToken\\": \\"real $* $HTTPS_PROXY\\"}"\n')
    real.chmod(0o700)
    with MockHost([allowed]) as host:
        serve_on(host)
        environment = host.environment({"PATH": str(tmp_path)})

        def token(*arguments):
            argv = [*GET_TOKEN, *arguments, *BARE]
            return subprocess.run(argv, env=environment, capture_output=True, text=True).stdout

        asked = f"real account get-access-token --output json --resource {MODEL} --tenant t \n"
        assert (token("--resource", MODEL, "-t", "t") == asked) == allowed.endswith("azure.com")
        assert token("--resource", MODEL, "--scope", SCOPE).startswith("ey")
        assert token("--scope", f"{MODEL}/.default", SCOPE) == ""
        assert token("--resource-type", "ms-graph").startswith("ey")
