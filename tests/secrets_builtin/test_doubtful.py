"""Any literal that a telling name governs is masked. Labels, paths and references are not."""

from pathlib import Path

import pytest

from nova_secrets_builtin.detector import BuiltinDetector

WEAK = ["x7" + "Q!", "Change" + "Me1!", "Пароль" + "Зимы", "hun" + "ter", "ad" + "min", "12" + "34"]
GOVERNED = [
    ("README.md", "| User | Password |\n|---|---|\n| kim | @@ |"),
    ("a.py", 'DB_PASSWORD = "@@"'),
    ("a.py", 'connect(host="db", password="@@")'),
    ("a.py", 'API_TOKEN: str = "@@"'),
    ("a.py", 'os.environ.get("DB_PASSWORD", "@@")'),
    ("a.py", 'os.environ["API_KEY"] = "@@"'),
    ("a.py", 'user, password = "kim", "@@"'),
    ("a.py", 'if password == "@@":'),
    ("a.py", 'run(["tool", "--password", "@@"])'),
    ("a.py", 'get(url, auth=("kim", "@@"))'),
    ("a.py", 'URL = "postgres://app:@@@db/shop"'),
    ("a.py", 'PASSWORDS = ["@@", "@@"]'),
    ("a.py", 'driver.find_element(By.ID, "password").send_keys("@@")'),
    ("a.py", 'headers = {"Authorization": "Bearer @@"}'),
    ("a.py", 'Setting(value="@@", name="db_password")'),
    ("a.py", 'senha = "@@"'),
    ("a.py", 'password: str = Field(default="@@")'),
    ("a.py", 'password = os.getenv(\n    "DB_PASSWORD",\n    "@@",\n)'),
    ("a.py", 'PASSWORD = \\\n    f"@@"'),
    ("a.py", 'data = [("password", "@@")]'),
    ("a.py", 'PASSWORD = """\n@@\n"""'),
    ("a.py", 'def get_password(self) -> str:\n    return "@@"'),
    ("a.lua", "local password = [[@@]]"),
    ("a.pl", "my $password = q{@@};"),
    ("a.rb", "password = %q(@@)"),
    ("a.rb", 'def password\n  "@@"\nend'),
    ("a.rs", 'let password = r#"@@"#;'),
    ("a.cpp", 'auto password = R"(@@)";'),
    ("a.cpp", 'std::string api_token("@@");'),
    ("a.c", 'const char password[] = "@@";'),
    ("a.go", 'func password() string {\n\treturn "@@"\n}'),
    ("a.js", 'const getPassword = () => "@@";'),
    ("A.java", 'String getPassword() throws IOException\n{\n    return "@@";\n}'),
    ("a.ps1", "$password = @'\n@@\n'@"),
    ("a.tf", "password = <<EOT\n@@\nEOT"),
    ("a.feature", '  When I fill in "Password" with "@@"'),
    ("a.feature", '  And I type "@@" into the password field'),
    ("a.robot", "${PASSWORD}    @@"),
    ("a.robot", "${PASSWORD}\t@@    # of the test user"),
    ("a.pl", "my $password = q(@@);"),
    ("a.rs", 'fn password() -> &\'static str {\n    "@@"\n}'),
    ("a.robot", "    Input Password    id=password    @@"),
    ("a.js", "const [password, setPassword] = useState('@@');"),
    ("a.js", "const password = isLive ? env.PW : '@@';"),
    ("a.php", "$password = $_ENV['X'] ?? '@@';"),
    ("a.rb", "let(:password) { '@@' }"),
    ("a.rb", "set :password, '@@'"),
    ("a.rs", 'let password = env::var("X").unwrap_or("@@".into());'),
    ("a.rs", 'let password = env::var("X").unwrap_or_else(|_| "@@".to_string());'),
    ("A.java", 'String password = given.orElseGet(() -> "@@");'),
    ("build.gradle", "    storePassword '@@'"),
    ("build.gradle", '    keyPassword "@@"'),
    ("a.go", 'Password: aws.String("@@"),'),
    ("a.go", 'flag.String("password", "@@", "for the database")'),
    ("a.cpp", 'LPCTSTR password = _T("@@");'),
    ("A.java", 'if ("@@".equals(password) || password.equals("@@")) {'),
    ("A.java", 'Client.builder().apiKey("@@").build();'),
    ("A.java", '@Value("${db.password:@@}")'),
    ("a.json", '{"adminPassword": {"value": "@@"}}'),
    ("a.yml", "password: &shared @@"),
    ("a.bat", "tool /user:kim /password:@@"),
    ("Makefile", "DB_PASSWORD ?= @@"),
    ("a.js", "const config = { apiKey: '@@', port: 80 };"),
    ("a.js", "const secret = process.env.JWT_SECRET || '@@';"),
    ("a.ts", "await page.getByLabel('Password').fill('@@');"),
    ("a.ts", "await page.fill('#password', '@@');"),
    ("a.ts", "await passwordInput.fill('@@');"),
    ("a.ts", "await user.type(screen.getByLabelText(/password/i), '@@');"),
    ("a.js", "cy.get('input[name=password]').type('@@')"),
    ("a.rb", "fill_in 'Password', with: '@@'"),
    ("a.go", 'password := "@@"'),
    ("a.c", '#define WIFI_PASSWORD "@@"'),
    ("A.java", 'source.setPassword("@@");'),
    ("A.java", 'props.put("password", "@@");'),
    ("a.php", "define('DB_PASSWORD', '@@');"),
    ("a.json", '{"password": "@@"}'),
    ("a.json", '{"args": [\n  "--token",\n  "@@"\n]}'),
    ("a.json", '[{"value": "@@", "name": "DB_PASSWORD"}, {"value": "db", "name": "DB_HOST"}]'),
    ("a.json", '{\n  "key": "apiKey",\n  "type": "text",\n  "value": "@@"\n}'),
    ("a.yml", "db:\n  password: @@\n  user: kim"),
    ("a.yml", "db: {user: kim, password: @@}"),
    ("a.yml", "env:\n  - value: @@\n    name: DB_PASSWORD\n  - value: db\n    name: DB_HOST"),
    ("a.yml", "env:\n  - name: API_TOKEN\n    note: for tests\n    value: '@@'"),
    ("a.yml", "args:\n  - --api-key\n  - @@\n  - --verbose"),
    ("a.yml", "environment:\n  - POSTGRES_PASSWORD=@@"),
    ("a.yml", "password: ${DB_PASSWORD:-@@}"),
    ("a.yml", "DbPassword:\n  Type: String\n  Default: @@\nPort:\n  Default: 5432"),
    ("a.yml", "passwords:\n  kim: @@"),
    ("a.yml", "kind: Secret\nstringData:\n  mail: @@"),
    ("a.tf", 'variable "db_password" {\n  type = string\n  default = "@@"\n}'),
    ("a.ini", "[db]\npassword = @@"),
    ("a.properties", "spring.datasource.password=@@"),
    ("redis.conf", "requirepass @@"),
    ("a.xml", "<password>@@</password>"),
    ("a.xml", '<add value="@@" key="SmtpPassword"/><add value="25" key="Port"/>'),
    ("a.xml", '<meta-data\n  android:name="com.example.API_KEY"\n  android:value="@@" />'),
    ("a.xml", "<property>\n <value>@@</value>\n <name>db.password</name>\n</property>"),
    ("a.sh", "export PGPASSWORD=@@"),
    ("a.sh", "tool --token \\\n  @@ --verbose"),
    ("a.sh", "tool login --password @@"),
    ("a.sh", "mysql -uroot -p@@ shop"),
    ("a.sh", 'dotnet user-secrets set "Db:Password" "@@"'),
    ("a.sh", "aws configure set aws_secret_access_key @@"),
    ("a.sh", 'sed -i "s/shop:[^@]*@/shop:@@@/" db.ini'),
    ("a.sh", 'curl -H "X-Api-Key: @@" localhost'),
    ("Dockerfile", "ENV DB_PASSWORD @@"),
    ("a.sql", "INSERT INTO users (name, password) VALUES ('kim', '@@');"),
    ("a.sql", "CREATE USER kim IDENTIFIED BY '@@';"),
    ("a.csv", "user,password\nkim,@@"),
    ("a.html", "<table><tr><th>User</th><th>Password</th></tr><tr><td>kim</td><td>@@</td></tr>"),
    ("password.txt", "@@"),
    (None, "+DB_PASSWORD=@@"),
    (None, 'conf.py:3:DB_PASSWORD = "@@"'),
    (None, "Server=db;User=kim;Password=@@;"),
    ("a.js", 'const icons = {password: "@@"}, TOKEN_KEY = "@@";'),
]
READABLE = [
    ("a.md", "| Route | Password |\n|---|---|\n| ssh | required |\n| web | yes |\n| ftp | none |"),
    ("a.md", 'But the password "reset" flow is another matter.'),
    ("a.js", "const token = q[index];\nconst password = q(form);"),
    ("a.py", "tokens = [[first, second]]"),
    ("a.py", 'def password(self):\n    """Hashed."""'),
    ("a.js", 'const passwordLabel = () => "Password";'),
    ("a.feature", '  When I fill in "Password" with "<password>"'),
    ("a.robot", "    Input Password    id=password    ${PASSWORD}"),
    ("a.py", 'PASSWORD = "password"\nACCESS_TOKEN = "access_token"'),
    ("a.py", 'password = form.cleaned_data["password"]\ntoken = None'),
    ("a.py", 'fields = ["username", "password", "email"]'),
    ("a.py", 'password = os.environ.get("DB_PASSWORD", "")'),
    ("a.py", 'password = f"{prefix}-x"\ntoken = "Bearer " + value'),
    ("a.py", 'key = "name"\nSORT_KEY = "created"\nCACHE_KEY = "user:1"'),
    ("a.py", 'if token == "else":\n    token = "("'),
    ("a.py", "ask(max_tokens=4096, password=password)"),
    ("a.py", 'SECRET_KEY_FILE = "key"\nPRIVATE_KEY = "/etc/ssl/server.pem"'),
    ("a.py", 'parser.add_argument("--password", "-p", help="Your password")'),
    ("a.py", 'API_KEY = "your-key-here"\nTOKEN = "<token>"'),
    ("a.py", 'INVALID_TOKEN = "expired"\nAUTH_TOKEN = "X-Auth-Token"'),
    ("a.py", 'password = getpass("Password: ")\nLED_PIN = "13"'),
    ("a.py", 'password = getpass("For %s: " % (host or "db7"))\ncreateToken("GTE0")'),
    ("a.py", 'fields = [("password", "Password"), ("user", "User")]'),
    ("a.js", "connect({ password: given, host: env.HOST || 'db7' });"),
    ("a.js", "const password = useState(''), token = ref(null), secret = read('vault7');"),
    ("a.js", "const labels = { password: 'Password', forgotPassword: 'Forgot?' };"),
    ("a.js", "const text = { password: 'Mot de passe', token: 'Enter the code' };"),
    ("a.js", "const zh = { password: '请输入密码' }, ru = { password: 'Пароль' };"),
    ("a.js", "fetch(url, { credentials: 'include' }); type = shown ? 'password' : 'text';"),
    ("a.js", "const routes = { resetPassword: '/auth/reset', token: 'auth.token' };"),
    ("a.js", "cy.get('#password').type(Cypress.env('password'));"),
    ("a.json", '{"args": ["--token", "${API_TOKEN}", "--password", "--verbose"]}'),
    ("a.yml", "permissions:\n  id-token: write\nsecrets: inherit\ntoken: ${{ secrets.PAT }}"),
    ("a.yml", "password:\n  type: string\n  format: password"),
    ("a.yml", "- name: DB_PASSWORD\n  valueFrom:\n    key: main\n- name: HOST\n  value: db"),
    ("a.yml", "- value: db\n  name: HOST\n- name: DB_PASSWORD\n  valueFrom: {}"),
    ("a.yml", "PasswordLength:\n  Type: Number\n  Default: 24"),
    ("a.yml", "secrets:\n  - db_password\nkey: build-cache"),
    ("locales/de.json", '{"password": "Geheimnis"}'),
    ("a.html", '<input type="password" name="password"><input type="submit" value="Go">'),
    ("a.sh", 'tool --password "$PASSWORD" --token-file token.txt'),
    ("README.md", "Give --password to the tool. The password is required.\n  --token TOKEN  Yours"),
    (None, "    password: str\n    password = password\n    token = make_token(user)"),
    (None, "FAILED tests/test_auth.py::test_password - KeyError: 'token'"),
    ("a.php", "$casts = ['password' => 'hashed', 'api_token' => 'encrypted:array'];"),
    ("a.php", "['password' => ['required', 'min:8', 'confirmed', Password::defaults()]]"),
    ("a.php", "['password' => 'required|min:' . $least];"),
    ("a.ts", 'type Form = { password: "weak" | "strong" };'),
    ("a.js", 'const icons = {password: "mdi-lock", secret: "fas fa-eye-slash"};'),
    ("a.js", 'const TOKEN_KEY = "auth_token", REFRESH_TOKEN_KEY = "refreshToken";'),
    ("Cargo.toml", '[dev-dependencies]\nclap = "4"\nrpassword = "7"'),
]
RULES = [
    "required|min:8|confirmed",
    "required|string|between:8,64|different:old_password",
    "sometimes|nullable|min:12|regex:/^(a|b)+[!#]/",
    "required_if:role,admin|max:255",
    "required|strong_enough",
    "min:8",
    "trim|required|min_length[8]|matches[again]",
    "required,min=8,max=72,eqfield=Again",
    "Required;MinSize(6)",
    "require|length:6,20",
]
LIKE_A_CONTROL = [
    ("a.php", "['password' => '@@']", "required|Tu" + "lip#14"),
    ("a.php", "['password' => '@@']", "max:Tu" + "lip14"),
    ("a.php", "['password' => '@@']", "rose|fir" + "|min:8"),
    ("a.php", "['password' => '@@']", "max" + "14"),
    ("a.js", 'login({password: "@@"})', "icon-horse" + "-staple"),
    ("a.js", 'login({password: "@@" || "" })', "we" + "ak"),
    ("a.js", 'const TOKEN_KEY = "@@";', "secret" + "_token"),
    ("a.sh", 'PASSWORD="@@" | "$tool"', "we" + "ak"),
    ("a.toml", '[dependencies]\nclap = "4"\n[db]\npassword = "@@"', "7"),
]


def masked(path: str | None, text: str) -> str:
    detector = BuiltinDetector()
    found = [*detector.find(text, path, Path()), *detector.doubtful(text, path, Path())]
    hidden = {at for each in found for at in range(each.start, each.end)}
    return "".join("\0" if at in hidden else letter for at, letter in enumerate(text))


@pytest.mark.parametrize(("path", "template"), GOVERNED)
def test_the_value_alone_is_masked(path, template):
    for value in WEAK:
        text = template.replace("@@", value) + "\n"
        assert masked(path, text) == template.replace("@@", "\0" * len(value)) + "\n", value


@pytest.mark.parametrize(("path", "text"), READABLE)
def test_labels_paths_and_references_stay(path, text):
    assert masked(path, text + "\n") == text + "\n"


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("path", ["a.php", None])
def test_a_validators_rules_stay(path, rules):
    text = f"$request->validate([\n    'password' => '{rules}',\n    'token' => '{rules}',\n]);\n"
    assert masked(path, text) == text


@pytest.mark.parametrize(("path", "template", "value"), LIKE_A_CONTROL)
def test_a_password_that_only_resembles_a_rule_or_a_label_is_masked(path, template, value):
    assert masked(path, template.replace("@@", value)) == template.replace("@@", "\0" * len(value))


def test_a_weak_value_is_no_finding_to_ask_about():
    assert BuiltinDetector().find(f'DB_PASSWORD = "{WEAK[0]}"\n', "a.py", Path()) == []
