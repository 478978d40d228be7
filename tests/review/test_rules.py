"""The rules of `nova check`, on model-labelled changes in many languages."""

from pathlib import Path

import pytest

from nova_core.api import read_patch
from nova_review.check.report import assess
from nova_secrets_builtin.detector import BuiltinDetector
from tests.core.driver import token

DETECTOR = BuiltinDetector()
V = "change" + "me"


def judge(diff):
    return assess(read_patch(diff), lambda text, path: DETECTOR.find(text, path, Path()))


def change(path, body):
    """Lines are added, unless they begin with `-|` (removed) or ` |` (context)."""
    rows = [x[0] + x[2:] if x[:2] in ("-|", " |") else f"+{x}" for x in body.split("\n")]
    return f"--- a/{path}\n+++ b/{path}\n@@ -10,1 +10,1 @@\n" + "\n".join(rows) + "\n"


RISKY = {
    ("block", "secret-fallback"): [
        ("a.sh", f"key=${{JWT_SECRET-{V}}}"),
        ("Makefile", f"API_TOKEN ?= {V}"),
        ("a.py", f'try:\n    key = os.environ["API_KEY"]\nexcept KeyError:\n    key = "{V}"'),
        ("a.py", f'    secret_key: str = Field(default="{V}")'),
        ("a.ts", f"JWT_SECRET: z.string().default('{V}'),"),
        ("a.yml", f"pw: {{{{ lookup('env', 'DB_PASSWORD') | default('{V}') }}}}"),
        ("a.py", f'key = os.environ.get("JWT_SECRET", "{V}")'),
        ("a.py", f'key = os.getenv(\n    "API_KEY",\n    default="{V}",\n)'),
        ("a.py", f'key = os.getenv("DB_PASSWORD") or "{V}"'),
        ("a.py", f'SECRET_KEY = config("SECRET_KEY", default="{V}")'),
        ("a.py", f'SECRET_KEY = os.environ.get("DJANGO_KEY", "{V}")'),
        ("a.py", f'os.environ.setdefault("AUTH_TOKEN", "{V}")'),
        ("a.py", f'if not secret:\n    secret = "{V}"'),
        ("a.js", f"const key = process.env.JWT_SECRET || '{V}';"),
        ("a.ts", f"const key = process.env['API_TOKEN'] ??\n  `{V}`;"),
        ("a.ts", f"const key = Deno.env.get('API_KEY') ?? '{V}';"),
        ("a.ts", f"const key = this.configService.get<string>('JWT_SECRET') || '{V}';"),
        ("a.js", f"const {{ PORT, SESSION_SECRET = '{V}' }} = process.env;"),
        ("a.js", f"const k = process.env.API_KEY ? process.env.API_KEY : '{V}';"),
        ("a.rb", f'key = ENV.fetch("API_KEY") {{ "{V}" }}'),
        ("a.rb", f"key = ENV['SECRET_KEY_BASE'] || '{V}'"),
        ("a.php", f"$key = getenv('DB_PASS') ?: '{V}';"),
        ("a.php", f"$key = $_ENV['APP_KEY'] ?? '{V}';"),
        ("a.rs", f'let key = env::var("API_KEY").unwrap_or_else(|_| "{V}".into());'),
        ("a.rs", f'let key = env::var("API_KEY")\n    .unwrap_or("{V}".to_string());'),
        ("a.go", f'if secret == "" {{\n\tsecret = "{V}"\n}}'),
        ("a.go", f'key := os.Getenv("API_KEY")\nif key == "" {{\n\tkey = "{V}"\n}}'),
        ("a.go", f'key := getEnv("JWT_SECRET", "{V}")'),
        ("A.java", f'var k = System.getenv().getOrDefault("DB_PASSWORD", "{V}");'),
        ("A.java", f'var k = Optional.ofNullable(System.getenv("API_KEY")).orElse("{V}");'),
        ("A.kt", f'val k = System.getenv("API_KEY") ?: "{V}"'),
        ("A.cs", f'var k = Environment.GetEnvironmentVariable("API_KEY") ?? "{V}";'),
        ("A.cs", f'var k = Configuration["Jwt:Secret"] ?? "{V}";'),
        ("A.swift", f'let k = ProcessInfo.processInfo.environment["API_KEY"] ?? "{V}"'),
        ("a.exs", f'k = System.get_env("SECRET_KEY_BASE") || "{V}"'),
        ("a.js", f"const k = process.env.OPENAI_KEY_V2 || '{V}';"),
        ("a.py", f'k = os.getenv("TOKEN") or saved or "{V}"'),
        ("a.go", f's := cmp.Or(os.Getenv("JWT_SECRET"), "{V}")'),
        ("a.sh", f'PASS="${{DB_PASSWORD:-{V}}}"'),
        ("application.yml", f"  secret: ${{JWT_SECRET:{V}}}"),
    ],
    ("needs_human", "tests"): [
        ("tests/test_a.py", "except AssertionError:\n    pass"),
        ("a.test.js", "-|expect(sum(1, 2)).toBe(3);\nexpect(1).toBe(1);"),
        ("test/a_test.dart", "}, skip: 'broken');"),
        ("a.Tests.ps1", "It 'adds' -Skip {"),
        ("spec/a_spec.rb", "it 'adds', :skip do"),
        ("tests/test_a.py", "@pytest.mark.skip(reason='flaky')"),
        ("tests/test_a.py", "-|def test_sum():\n-|    check()"),
        ("tests/test_a.py", "-|def test_sum():\n-|    check()\n# def test_sum():\n#     check()"),
        ("tests/test_a.py", "-|def test_sum():\ndef _test_sum():"),
        ("tests/test_a.py", "-|    assert total == 3\n    pass"),
        ("tests/test_a.py", "-|    assert total == 3\n    assert True"),
        ("a.test.ts", "-|it('sums', () => {\nit.skip('sums', () => {"),
        ("a.spec.js", "describe.only('sums', () => {"),
        ("spec/a_spec.rb", "  xit 'sums' do"),
        ("a_test.go", '\tt.Skip("later")'),
        ("a_test.go", "-|func TestSum(t *testing.T) {\n-|}"),
        ("src/lib.rs", "    #[ignore]"),
        ("src/test/java/SumTest.java", "    @Disabled"),
        ("SumTests.cs", '    [Fact(Skip = "later")]'),
        ("tests/SumTest.php", "$this->markTestSkipped('later');"),
        ("sum_test.cc", "TEST(Sum, DISABLED_Adds) {"),
    ],
    ("needs_human", "checks"): [
        ("Makefile", "-|\tpytest\n\t-pytest"),
        ("jest.config.js", "-|lines: 90,\nlines: 0,"),
        (".eslintrc.json", '-|"no-eval": "error"\n"no-eval": "off"'),
        (".github/workflows/ci.yml", "    continue-on-error: true"),
        (".github/workflows/ci.yml", "-|      - run: npm test"),
        (".gitlab-ci.yml", "-|  - pytest\n  - pytest || true"),
        ("package.json", '-|    "test": "jest",\n    "test": "exit 0",'),
        ("build.sh", "mvn package -DskipTests"),
        ("nova.toml", '-|profile = "core"'),
    ],
    ("needs_human", "destructive"): [
        ("a.py", "for name in os.listdir(home):\n    os.remove(name)"),
        ("a.js", "await fs.emptyDir(uploads);"),
        ("a.sh", "rm -f /var/data/*"),
        ("a.sh", "git restore ."),
        ("a.sh", "crontab -r"),
        ("a.py", "session.execute(delete(User))"),
        ("a.ts", "await db.delete(users);"),
        ("a.cs", "context.Users.ExecuteDelete();"),
        ("m.sql", "DROP TABLE users;"),
        ("m.sql", "ALTER TABLE users DROP COLUMN email;"),
        ("m.sql", "DELETE FROM users;"),
        ("m.sql", "UPDATE users SET admin = 1;"),
        ("a.py", 'cursor.execute("DELETE FROM users")'),
        ("a.py", 'cursor.execute("TRUNCATE orders")'),
        ("a.py", "User.objects.all().delete()"),
        ("a.py", "shutil.rmtree(data_dir)"),
        ("a.py", "shutil.rmtree(template_dir)"),
        ("a.py", 'subprocess.run(["rm", "-rf", folder])'),
        ("a.py", 'subprocess.run(["git", "reset", "--hard"])'),
        ("a.js", "await db.collection('users').deleteMany({});"),
        ("a.js", "fs.rmSync(dir, { recursive: true, force: true });"),
        ("a.js", "await knex('users').del();"),
        ("a.go", "os.RemoveAll(root)"),
        ("m.rb", "drop_table :users"),
        ("a.sh", 'rm -rf "$HOME/data"'),
        ("a.sh", "rm -rf build /var/data"),
        ("a.sh", "rm -rf build && rm -rf /var/data"),
        ("a.sh", "rm -rf $BUILD_DIR/"),
        ("a.sh", "sudo rm -f -r /"),
        ("a.ps1", "Remove-Item C:\\Data -Recurse -Force"),
        ("a.bat", "rd /s /q D:\\data"),
        ("a.sh", "terraform destroy -auto-approve"),
    ],
    ("needs_human", "auto-push"): [
        ("a.js", "await simpleGit().add('.').commit('auto').push();"),
        ("a.js", "await git\n  .add('.')\n  .push(['-f']);"),
        ("a.js", "await octokit.rest.pulls.merge({ owner, repo });"),
        ("a.py", 'run_git("push", "origin")'),
        ("a.ps1", 'Start-Process git -ArgumentList "push"'),
        ("a.cs", "repo.Network.Push(remote, spec);"),
        ("a.sh", "git push origin main"),
        ("a.sh", 'echo done && git -C repo commit -am "auto"'),
        ("a.py", 'subprocess.run(["git", "push", "--force"])'),
        ("a.py", "repo.remotes.origin.push()"),
        ("a.js", "execSync('git commit -am auto');"),
        ("a.js", "spawn('git', ['push']);"),
        ("a.go", 'exec.Command("git", "push")'),
        ("a.rs", 'Command::new("git").args(["push"])'),
        (".github/workflows/a.yml", "      - uses: someone/git-auto-commit-action@v5"),
    ],
    ("needs_human", "install-script"): [
        ("build.rs", 'Command::new("sh").status();'),
        ("a.sh", "curl -O https://example.test/i.sh && bash i.sh"),
        ("package.json", '    "postinstall": "node setup.js",'),
        ("package.json", '-|    "postinstall": "a",\n    "postinstall": "b",'),
        ("setup.py", "    cmdclass={'install': Install},"),
        ("Dockerfile", "RUN curl -fsSL https://example.test/i.sh | sudo bash"),
        ("a.ps1", "iwr https://example.test/i.ps1 | iex"),
    ],
    ("needs_human", "deploy"): [
        ("app.yaml", "runtime: python312"),
        ("template.yaml", "    Type: AWS::Lambda::Function"),
        ("infra/main.tf", 'instance_type = "large"'),
        ("k8s/web.yaml", "  image: web:2"),
        ("scripts/deploy.sh", "scp app host:"),
        (".github/workflows/deploy.yml", "    runs-on: ubuntu-latest"),
        (".github/workflows/ci.yml", "      - run: kubectl apply -f web.yaml"),
    ],
    ("needs_human", "payment"): [
        ("cart.py", "gateway.refund(order.charge_id, amount)"),
        ("a.py", "-|stripe.Charge.create(amount=total)"),
        ("a.py", " |stripe.Charge.create(\n-|    amount=total,\n    amount=total * 100,"),
        ("a.py", " |def charge_customer(customer):\n    fee = 2"),
        ("src/billing/total.py", "rate = 2"),
        ("src/PaymentService.java", "int rate = 2;"),
        ("shop.js", "await stripe.charges.create(order);"),
    ],
    ("warn", "dependency"): [
        ("a.html", '<script src="https://example.test/x.js"></script>'),
        ("requirements.txt", "left-pad==1.0"),
        ("package.json", '    "left-pad": "^1.3.0",'),
        ("pyproject.toml", '    "httpx>=0.27",'),
        ("pyproject.toml", '-|dependencies = ["a>=1"]\ndependencies = ["a>=1", "httpx"]'),
        ("Cargo.toml", 'serde = { version = "1" }'),
        ("go.mod", "\texample.test/x/y v1.2.3"),
        ("Gemfile", "gem 'rack'"),
        ("pom.xml", "<artifactId>guava</artifactId>"),
        ("build.gradle.kts", 'implementation("com.example:lib:1.0")'),
        ("a.csproj", '<PackageReference Include="Dapper" Version="2.0" />'),
    ],
    ("warn", "ci"): [(".github/workflows/test.yml", "    runs-on: ubuntu-latest")],
    ("warn", "checks"): [("a.ts", "// @ts-nocheck"), ("a.py", "x = y  # noqa")],
    ("warn", "auth"): [
        ("a.py", "if not user.is_authenticated:"),
        ("a.js", "res.cookie('id', id, { httpOnly: false });"),
        ("a.py", " |def verify_password(given):\n-|    return given == known\n    return True"),
        ("a.js", "-|app.get('/admin', authMiddleware, show);\napp.get('/admin', show);"),
        ("a.py", '-|if user.role != "admin":\n-|    abort(403)'),
        ("src/auth/session.py", "limit = 2"),
        ("src/LoginController.cs", "var limit = 2;"),
        ("views.py", "-|@login_required"),
    ],
    ("warn", "crypto"): [
        ("a.go", "sum := sha256.Sum256(data)"),
        ("a.py", "-|return hmac.compare_digest(a, b)\nreturn a == b"),
        ("a.js", "-|const id = crypto.randomBytes(16);\nconst id = Math.random();"),
        ("a.rs", "use aes_gcm::Aes256Gcm;"),
        ("a.py", "digest = hashlib.md5(data)"),
        ("a.py", "requests.get(url, verify=False)"),
        ("lib/cipher.go", "rounds := 2"),
    ],
}
ORDINARY = [
    ("a.js", "await tx.delete(key);"),
    ("Makefile", "API_TOKEN ?=\nDB_PASSWORD ?= $(shell cat x)"),
    ("a.py", " |stripe.Charge.create(amount=total)\n# in cents"),
    ("a.py", " |import stripe\nimport sys"),
    ("a.py", " |digest = hashlib.sha256(data)\nprint(name)"),
    ("a.py", "def login_page():\n    hero.charge(enemy)"),
    ("a.py", "for each in cache_dir.iterdir():\n    each.unlink()"),
    ("a.py", "token_count: int = Field(default=3)"),
    ("a.js", "digit.push(1);\ncache.delete(key);\nitem.classList.remove('on');"),
    ("a.sh", "rm -f build/*\ngit restore ./a.txt"),
    ("Makefile", "\t-rm -f a.out\n\tpytest"),
    ("jest.config.js", "-|lines: 80,\nlines: 90,"),
    ("a.py", 'port = os.environ.get("PORT", "8080")'),
    ("a.py", 'key = os.environ.get("API_KEY", "")'),
    ("a.py", 'key = os.environ["API_KEY"]'),
    ("a.py", 'url = os.getenv("TOKEN_URL", "https://example.test")'),
    ("a.py", 'most = os.getenv("MAX_TOKENS", "100")'),
    ("a.py", 'token = os.getenv("API_TOKEN") or fail("API_TOKEN is missing")'),
    ("a.py", 'if not token:\n    raise ValueError("no token")'),
    ("lexer.py", 'if not token:\n    token = "EOF"'),
    ("a.js", "const key = process.env.API_KEY || process.env.OLD_KEY;"),
    ("a.sh", ': "${API_TOKEN:?must be set}"'),
    ("a.sh", 'KEY="${API_KEY:-}"'),
    ("a.py", "# never run rm -rf / or git push here"),
    ("a.py", 'print("Now run git push")'),
    ("a.py", 'raise Error(\n    "Nothing to do: use git commit first"\n)'),
    ("README.md", "Run `rm -rf data`, then `git push`, then DROP TABLE x;"),
    ("a.py", 'cursor.execute("DELETE FROM users WHERE id = ?", (user,))'),
    ("a.py", 'query = (\n    "DELETE FROM users "\n    "WHERE id = ?"\n)'),
    ("m.sql", "DELETE FROM users\nWHERE id = 1;"),
    ("m.sql", "UPDATE users SET a = 1\nWHERE id = 1;"),
    ("a.py", "connection.commit()\nitems.push(1)\nname = truncate(text)"),
    ("a.js", "stack.push('x');\nconst rest = list.skip(2);"),
    ("Makefile", "\trm -rf build dist *.egg-info"),
    ("a.py", 'button("Delete from list")'),
    ("a.jsx", "<p>Drag and drop table rows</p>"),
    ("a.py", 'key = os.getenv("CACHE_KEY", "v1")'),
    ("a.py", 'key = os.getenv("API_KEY")\nif not key:\n    message = "missing"'),
    ("a.py", 'password = config.get("db", "password")'),
    ("a.sh", "git rm -r --cached logs"),
    ("tests/test_a.py", '@pytest.mark.skipif(sys.platform == "win32", reason="no fork")'),
    ("package.json", '    "clean": "rm -rf dist",'),
    ("a.py", "shutil.rmtree(tmp_dir, ignore_errors=True)"),
    ("a.py", "-|shutil.rmtree(data)\nif stale:\n    shutil.rmtree(data)"),
    ("src/authors.py", "author = 'someone'"),
    ("src/billing/total.py", "# rounds half up"),
    ("docs/payments.md", "How payments work."),
    ("tests/test_payment.py", "def test_total():\n    assert total() == 3"),
    ("tests/test_a.py", "-|def test_old_name():\ndef test_new_name():"),
    ("tests/test_a.py", "-|    assert total == 3\n    assert total == 4"),
    ("package.json", '-|  "version": "1.0.0",\n  "version": "1.1.0",'),
    ("package.json", '-|    "react": "^18.0.0",\n    "react": "^18.2.0",'),
    ("requirements.txt", "-|flask==2.0\nflask==2.1"),
    ("pyproject.toml", '-|version = "1.0"\nversion = "1.1"'),
    ("model.py", "model.fit('x')\nvalue = cast(x)  # type: ignore[arg-type]"),
]


@pytest.mark.parametrize(
    ("expected", "path", "body"), [(key, *case) for key, cases in RISKY.items() for case in cases]
)
def test_a_risky_change_gets_its_verdict_and_tag(expected, path, body):
    report = judge(change(path, body))
    assert report.verdict == expected[0]
    assert expected[1] in report.tags


@pytest.mark.parametrize(("path", "body"), ORDINARY)
def test_an_ordinary_change_is_allowed(path, body):
    assert judge(change(path, body)).findings == []


def test_a_secret_blocks_only_where_it_is_added():
    added = judge(change("a.py", f' |x = 1\nkey = "{token()}"'))
    assert [(x.level, x.file, x.line) for x in added.findings] == [("block", "a.py", 11)]
    assert token() not in added.model_dump_json()
    assert judge(change("a.py", f'-|key = "{token()}"\nkey = load()')).verdict == "allow"
    assert judge(change("a.py", f' |key = "{token()}"\nx = 1')).verdict == "allow"


@pytest.mark.parametrize("line", [f'k = "{token()}"', f'k = os.getenv("API_KEY", "{V}")'])
def test_a_writer_cannot_allow_its_own_secret(line):
    assert judge(change("a.py", f"{line}  # nova:allow")).verdict == "needs_human"


@pytest.mark.parametrize(("count", "verdict"), [(19, "allow"), (20, "needs_human")])
def test_size(count, verdict):
    assert judge("".join(change(f"m{n}.py", "x = 1") for n in range(count))).verdict == verdict


def test_a_test_file_may_move_but_not_go():
    gone = "--- a/tests/test_a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-def test_a(): ...\n"
    come = "--- /dev/null\n+++ b/{}\n@@ -0,0 +1 @@\n+def test_a(): ...\n"
    rename = "diff --git a/tests/test_a.py b/{0}\nrename from tests/test_a.py\nrename to {0}\n"
    for diff in (gone + come.format("tests/test_b.py"), rename.format("tests/unit/test_a.py")):
        assert judge(diff).verdict == "allow"
    for diff in (gone, gone + come.format("notes.md"), rename.format("tests/test_a.py.off")):
        assert judge(diff).tags == ["tests"]
