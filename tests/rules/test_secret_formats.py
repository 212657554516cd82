"""Each format of `secrets`, beside what is public or only looks like it. All values are made up."""

import base64
import json
import random
import string

import pytest

from artifactcheck.findings.redaction import Redactor
from artifactcheck.languages.escapes import as_line_regex
from artifactcheck.languages.search import Search
from artifactcheck.reports import format_names
from artifactcheck.rules._secrets.matches import secret_formats

CHANCE = random.Random(7)


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(CHANCE.choices(alphabet, k=length))


def hexes(length):
    return noise(length, "0123456789abcdef")


def jwt(**claims):
    parts = [base64.urlsafe_b64encode(json.dumps(each).encode()).decode() for each in ({"alg": "HS256"}, claims)]
    return ".".join([*(part.rstrip("=") for part in parts), noise(43)])


PASSWORD = noise(14)
LEAKS = {
    "a GitHub token": "ghp_" + noise(36),
    "a GitLab token": "glpat-" + noise(20),
    "an npm token": "npm_" + noise(36),
    "an AWS access key": "AKIA" + noise(16, "ABCDEFGHJK234567"),
    "a Stripe secret key": "sk_live_" + noise(99),
    "a Slack token": f"xoxb-{noise(12, string.digits)}-{noise(24)}",
    "a SendGrid key": f"SG.{noise(22)}.{noise(43)}",
    "an OpenAI key": f"sk-proj-{noise(74)}T3BlbkFJ{noise(74)}",
    "an Anthropic key": "sk-ant-api03-" + noise(95),
    "a private key": "-----BEGIN RSA PRIVATE" + " KEY-----\\n" + noise(640),
    "a GitHub app token": "ghs_4021_" + jwt(aud="authnd"),
    "a GitLab deploy or runner token": "gldt-" + noise(20),
    "a PyPI token": "pypi-" + "AgEIcHlwaS5vcmc" + noise(120),
    "a Docker Hub token": "dckr_pat_" + noise(27),
    "a Netlify token": "nfp_" + noise(36),
    "a Vercel Blob token": f"vercel_blob_rw_{noise(16)}_{noise(30)}",
    "a Sentry token": "sntryu_" + hexes(64),
    "a Sentry organization token": f"sntrys_eyJ{noise(120)}=_{noise(43)}",
    "a Doppler token": "dp.st.prd." + noise(43),
    "a Vault token": "hvs." + noise(95),
    "a temporary AWS access key": "ASIA" + noise(16, "ABCDEFGHJK234567"),
    "an AWS secret key": f"secretAccessKey:'{noise(40)}'",
    "an Azure storage key": f"AccountName=a;AccountKey={noise(86)}==",
    "a Google OAuth client secret": "GOCSPX-" + noise(28),
    "a Cloudflare token": "cfut_" + noise(48),
    "a DigitalOcean token": "dop_v1_" + hexes(64),
    "a Supabase secret key": f"sb_secret_{noise(22)}_{noise(8)}",
    "a Supabase service key": jwt(iss="supabase", role="service_role"),
    "a Supabase access token": "sbp_" + hexes(40),
    "a PlanetScale password or token": "pscale_pw_" + noise(43),
    "a Databricks token": "dapi" + hexes(32),
    "a database password": f"mongodb+srv://shop:{noise(16)}@c0.acme.example",
    "a Hugging Face token": "hf_" + noise(34, string.ascii_letters),
    "a Groq key": "gsk_" + noise(52),
    "an OpenRouter key": "sk-or-v1-" + hexes(64),
    "an xAI key": "xai-" + noise(80),
    "a Replicate token": "r8_" + noise(37),
    "a Perplexity key": "pplx-" + noise(48),
    "a Pinecone key": f"pcsk_{noise(6)}_{noise(63)}",
    "a LangSmith key": f"lsv2_pt_{hexes(32)}_{hexes(10)}",
    "a Slack app token": f"xapp-1-A04KQ7ZL2MX-{noise(13, string.digits)}-{hexes(64)}",
    "a Slack webhook": "https://hooks.slack.com/services/T07HD2QW9LM/B08ZC4VN6RX/" + noise(24),
    "a Discord webhook": f"https:\\/\\/discord.com\\/api\\/webhooks\\/{noise(19, string.digits)}\\/{noise(68)}",
    "a Telegram bot token": f"https://api.telegram.org/bot{noise(10, string.digits)}:AA{noise(33)}",
    "a Resend key": f"re_{noise(8)}_{noise(24)}",
    "a Brevo key": f"xkeysib-{hexes(64)}-{noise(16)}",
    "a webhook signing secret": "whsec_" + noise(32),
    "a Shopify token": "shpat_" + hexes(32),
    "a Square secret": "sq0csp-" + noise(43),
    "a Mapbox secret token": f"sk.eyJ1Ijoi{noise(60)}.{noise(22)}",
    "an Airtable token": f"pat{noise(14)}.{hexes(64)}",
    "a Contentful management token": "CFPAT-" + noise(43),
    "a Notion token": f"ntn_{noise(11, string.digits)}{noise(35)}",
    "a HubSpot token": "pat-na1-" + "-".join(map(hexes, (8, 4, 4, 4, 12))),
    "a Linear key": "lin_api_" + noise(40),
    "a Figma token": "figd_" + noise(40),
    "an Atlassian token": "ATATT3" + noise(186),
    "a PGP private key": "-----BEGIN PGP PRIVATE" + " KEY BLOCK-----\\nVersion: 2\\n\\n" + noise(640),
    "an age secret key": "AGE-SECRET-KEY-1" + noise(58, "QPZRY9X8GF2TVDW0"),
    "the build machine's environment": f"{{A:'{noise(20)}',PATH:'/bin:/sbin',HOME:'/root',INIT_CWD:'/app'}}",
    "a secret variable": f"{{MODE:'production',PROD:!0,VITE_CLIENT_SECRET:'{noise(20)}'}}",
    "a password in a URL": f"https://deploy:{noise(16)}@api.acme.example/v1",
}
MACHINE = {"KEY": PASSWORD, "npm_lifecycle_script": 'echo "},"', "PATH": "/usr/bin:/bin", "HOME": "/root"}
MACHINE |= {"npm_lifecycle_event": "build", "NODE_ENV": "production", "DB_PASSWORD": PASSWORD}
VITE = {"BASE_URL": "/", "DEV": False, "MODE": "production", "PROD": True, "SSR": False, "VITE_DB_PASSWORD": PASSWORD}
SPELLINGS = {
    "minified": lambda env: "{" + ",".join(f"{name}:{json.dumps(value)}" for name, value in env.items()) + "}",
    "backticks": lambda env: json.dumps(env).replace(f'"{PASSWORD}"', f"`{PASSWORD}`").replace("true", "!0"),
    "indented": lambda env: json.dumps(env, indent=2),
    "in a string": lambda env: f"JSON.parse({json.dumps(json.dumps(env))})",
    "in eval": lambda env: f"eval({json.dumps(json.dumps(env, indent=1))})",
}


def found(project, code):
    return [each for each in project.check({"a.js": code}).findings if each.rule == "secrets"]


def test_each_format_is_found_once_and_shown_in_no_output(project):
    assert list(LEAKS) == [each.name for each in secret_formats()]
    project.build({"a.js": "".join(f'f("{leak}");fetch("https://unpkg.com/a")\n' for leak in LEAKS.values())})
    done = project.run("dist", "-v", *(f"--output={name}=report.{name}" for name in format_names()))
    findings = json.loads((project.root / "report.json").read_text("utf-8"))["findings"]
    messages = [each["message"].partition(":")[0] for each in findings if each["rule"] == "secrets"]
    assert messages == [f"the build ships {name}" for name in LEAKS]
    shown = done.stdout + "".join(path.read_text("utf-8") for path in project.root.glob("report.*"))
    values = [leak.partition("@")[0].partition("',PATH")[0][-12:] for leak in LEAKS.values()]
    assert [value for value in values if value in shown] == []


@pytest.mark.parametrize("known", secret_formats(), ids=lambda known: known.name)
def test_a_format_matches_no_empty_text(known):
    assert not Search(as_line_regex(known.match)).occurs_in(b"")


@pytest.mark.parametrize(
    "text",
    [
        jwt(iss="supabase", role="anon"),
        jwt(iss="supabase-demo", role="service_role"),
        "sb_publishable_" + noise(31),
        "pk_live_" + noise(99),
        f"pk.eyJ1Ijoi{noise(60)}.{noise(22)}",
        "AIza" + noise(35),
        f"https://{hexes(32)}@o1.ingest.sentry.io/2",
        f"?X-Amz-Credential={LEAKS['a temporary AWS access key']}",
        "ASIAPACIFICSOUTHEAST",
        "hf_" + "x" * 34,
        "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",
        "https://hooks.slack.com/services/T00000000/B00000000/" + "X" * 24,
        "postgres://user:password@host:5432/db",
        "postgresql://postgres:[YOUR-PASSWORD]@db.acme.example/db",
        "postgresql://johndoe:randompassword@localhost:5432/db",
        "mysql://app:${password}@db.acme.example",
        "mysql://app:DB_PASSWORD@db.acme.example",
        "mongodb://myDBReader:D1fficult@mongodb0.example.com",
        "redis://:p%40ssw0rd@cache.acme.example",
        "amqp://shop:shop@queue.acme.example",
        "https://user:pass@proxy.acme.example https://oauth2:ACCESS_TOKEN@git.acme.example http://a:b@c.example",
        "https://ci:${token}@git.acme.example https://acme.example:8443?to=ann77@acme.example",
        "{USER:'web_user',PATH:'/usr/bin:/bin',PWD:'/',HOME:'/home/web_user',SHELL:'/bin/sh'}",
        "{NODE_ENV:'production',npm_package_version:'1.2.0',npm_lifecycle_event:'build'}",
        "{MODE:'production',PROD:!0,VITE_PASSWORD_MIN_LENGTH:'1024',VITE_RESET_PASSWORD:'/reset',VITE_SECRET:''}",
        "{MODE:'production',PROD:!0,VITE_API_KEY:'k7Qm2Xw9',VITE_SECRET:'__VITE_SECRET__',VITE_PASSWORD:'false'}",
        "{PROD:!0,NEW_PASSWORD:'Neues Kennwort'}",
    ],
)
def test_what_is_public_or_stands_in_is_quiet(project, text):
    assert found(project, f'f("{text}")') == []


@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_each_format_is_masked_with_no_policy(leak):
    assert "[redacted]" in Redactor().cleaned(leak)


def test_a_token_as_a_url_s_password_is_reported_as_the_token(project):
    [finding] = found(project, f'f("https://x-access-token:{LEAKS["a GitHub token"]}@github.com/a/b")')
    assert finding.message == "the build ships a GitHub token"


@pytest.mark.parametrize(
    "url",
    [
        "postgres://app:tulip77@db.acme.example",
        f"redis://:{PASSWORD}@localhost",
        r"HTTPS:\/\/ann%40acme.example:Tulip77!@acme.example",
        f"wss://app:{PASSWORD}@mq.acme.example",
    ],
)
def test_a_url_s_password_is_found_and_is_in_no_digest(project, url):
    first, second = found(project, f'f("{url}","{url.replace("@", "9@")}")')
    assert first.subject == second.subject


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(
    ("env", "what"),
    [
        (MACHINE, "the build machine's environment"),
        ({"X": PASSWORD, "Path": "C:\\app\\node_modules\\.bin", "APPDATA": "C:\\u"}, "the build machine's environment"),
        (VITE, "a secret variable: VITE_DB_PASSWORD"),
        ({"NODE_ENV": "production", "REACT_APP_SECRET_KEY": PASSWORD}, "a secret variable: REACT_APP_SECRET_KEY"),
    ],
)
def test_an_inlined_environment_is_one_finding_and_hidden_from_other_rules(project, spelling, env, what):
    report = project.check({"a.js": f'fetch("https://unpkg.com/a",{SPELLINGS[spelling](env)},"https://unpkg.com/b")'})
    assert [each.message for each in report.findings if each.rule == "secrets"] == [f"the build ships {what}"]
    assert PASSWORD[:4] not in repr(report.findings) and PASSWORD[-4:] not in repr(report.findings)


def test_a_token_in_a_secret_variable_is_reported_as_the_token(project):
    (finding,) = found(project, "f(" + json.dumps(VITE | {"VITE_DB_PASSWORD": LEAKS["a GitHub token"]}) + ")")
    assert finding.group == "a GitHub token"
