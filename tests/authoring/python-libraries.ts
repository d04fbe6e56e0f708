import type { Json } from '@tokenward/contracts';

interface Case {
  name: string;
  imports: string;
  /** Of an Action. `API` is the provider's URL. */
  body: string;
  /** The provider's answer to every call. */
  reply?: Json;
  result: Json;
  seen?: string[];
}

const UPLOADS = { reply: { n: 1 }, seen: ['GET /a', 'plan of 2', 'POST /b', 'POST /c'], result: { n: 1 } };

/** The cases of a group share their wheels, which must fit in one package. */
export const GROUPS: { title: string; dependencies: string[]; cases: Case[] }[] = [
  {
    title: 'HTTP clients',
    dependencies: [
      'httpx==0.29.0',
      'requests==2.34.2',
      'urllib3==2.8.1',
      'aiohttp==3.14.5',
      'httplib2==0.32.1',
    ],
    cases: [
      {
        name: 'httpx',
        imports: 'import asyncio, httpx, uuid',
        body: `
          got = httpx.get(API + "/a").json()
          async with httpx.AsyncClient(base_url=API) as client:
              await asyncio.gather(client.post("/b", files={"f": b"x"}), client.post("/c", json=str(uuid.uuid4())))
          return got`,
        ...UPLOADS,
      },
      {
        name: 'httpx with a refusal',
        imports: 'import httpx',
        body: `
          try: httpx.get("https://other.example.com")
          except httpx.ConnectError as error: return {"told": str(error)}`,
        result: { told: 'refused: other.example.com is not in allowed_hosts.' },
      },
      {
        name: 'requests, from a thread pool',
        imports: 'import requests\nfrom concurrent.futures import ThreadPoolExecutor',
        body: `
          got = requests.get(API + "/a", timeout=(3, 5)).json()
          with ThreadPoolExecutor() as pool:
              list(pool.map(lambda path: requests.post(API + path, files={"f": b"x"}), ["/b", "/c"]))
          return got`,
        ...UPLOADS,
      },
      {
        name: 'requests with a refusal',
        imports: 'import requests',
        body: `
          try: requests.get("https://other.example.com")
          except requests.ConnectionError as error: return {"told": "not in allowed_hosts" in str(error)}`,
        result: { told: true },
      },
      {
        name: 'httpx and requests with a timeout',
        imports: 'import httpx, requests',
        body: `
          told = []
          try: httpx.get(API + "/slow", timeout=2)
          except httpx.ReadTimeout as error: told.append("(2000)" in str(error))
          try: requests.get(API + "/slow", timeout=(1, 7))
          except requests.ReadTimeout as error: told.append("(7000)" in str(error.args[0].__cause__))
          return {"told": told}`,
        result: { told: [true, true] },
      },
      {
        name: 'urllib3',
        imports: 'import urllib3',
        body: `
          got = urllib3.request("GET", API + "/a").json()
          urllib3.request("POST", API + "/b", fields={"f": ("name", b"x")})
          urllib3.request("POST", API + "/c", body=iter([b"in ", b"chunks"]))
          return got`,
        ...UPLOADS,
      },
      {
        name: 'aiohttp',
        imports: 'import aiohttp, io',
        body: `
          async with aiohttp.ClientSession(API) as session:
              async with session.get("/a") as reply: got = await reply.json()
              await session.post("/b", data={"f": io.BytesIO(b"x")})
              await session.post("/c", json={}, chunked=True)
          return got`,
        ...UPLOADS,
      },
      {
        name: 'aiohttp with a large reply and a refusal',
        imports: 'import aiohttp',
        body: `
          async with aiohttp.ClientSession() as session:
              size = len(await (await session.get(API + "/a")).json())
              try: await session.get("https://other.example.com")
              except aiohttp.ClientError as error: return {"size": size, "told": "allowed_hosts" in str(error)}`,
        reply: 'x'.repeat(3e6),
        seen: ['GET /a'],
        result: { size: 3e6, told: true },
      },
      {
        name: 'httplib2',
        imports: 'import httplib2, json',
        body: `
          client = httplib2.Http()
          got = json.loads(client.request(API + "/a")[1])
          for path in "/b", "/c": client.request(API + path, "POST", "x")
          return got`,
        ...UPLOADS,
      },
    ],
  },
  {
    title: 'small SDKs',
    dependencies: ['PyGithub==2.11.0', 'slack_sdk==3.53.0', 'resend==2.61.2'],
    cases: [
      {
        name: 'PyGithub',
        imports: 'from github import Auth, Github',
        body: `
          github = Github(base_url=API, auth=Auth.Token("none"), seconds_between_requests=None, seconds_between_writes=None)
          repo = github.get_repo("a/b")
          for title in "xy": repo.create_issue(title)
          return {"name": repo.name}`,
        reply: { name: 'b', url: 'https://api.example.com/repos/a/b' },
        seen: ['GET /repos/a/b', 'plan of 2', 'POST /repos/a/b/issues', 'POST /repos/a/b/issues'],
        result: { name: 'b' },
      },
      {
        name: 'slack_sdk',
        imports: 'from slack_sdk import WebClient',
        body: `return {"ts": WebClient("none", base_url=API + "/").chat_postMessage(channel="C1", text="Hi")["ts"]}`,
        reply: { ok: true, ts: '1.2' },
        seen: ['plan of 1', 'POST /chat.postMessage'],
        result: { ts: '1.2' },
      },
      {
        name: 'resend',
        imports: 'import resend',
        body: `
          resend.api_key, resend.api_url = "none", API
          resend.Domains.list()
          return {"id": resend.Emails.send({"from": "a@example.com", "to": "b@example.com", "subject": "Hi", "text": "Hi"})["id"]}`,
        reply: { id: 'e1', data: [] },
        seen: ['GET /domains', 'plan of 1', 'POST /emails'],
        result: { id: 'e1' },
      },
    ],
  },
  {
    title: 'generated SDKs',
    dependencies: ['cloudflare==5.11.0', 'stripe==17.2.0', 'openai==3.76.1'],
    cases: [
      {
        name: 'cloudflare',
        imports: 'from cloudflare import AsyncCloudflare',
        body: `
          client = AsyncCloudflare(api_token="none", base_url=API)
          zone = await client.zones.get(zone_id="z")
          for name in "ab": await client.dns.records.create(zone_id=zone.id, type="TXT", name=name, content="x", ttl=1)
          return {"zone": zone.name}`,
        reply: { success: true, result: { id: 'z', name: 'example.com' } },
        seen: ['GET /zones/z', 'plan of 2', 'POST /zones/z/dns_records', 'POST /zones/z/dns_records'],
        result: { zone: 'example.com' },
      },
      {
        name: 'stripe',
        imports: 'import stripe',
        body: `
          client = stripe.StripeClient("none", base_addresses={"api": API})
          customer = client.v1.customers.retrieve("c")
          for charge in "ab": client.v1.refunds.create({"charge": charge})
          return {"id": customer.id}`,
        reply: { id: 'c', object: 'customer' },
        seen: ['GET /v1/customers/c', 'plan of 2', 'POST /v1/refunds', 'POST /v1/refunds'],
        result: { id: 'c' },
      },
      {
        name: 'openai',
        imports: 'from openai import OpenAI',
        body: `
          client = OpenAI(api_key="none", base_url=API)
          model = client.models.retrieve("m")
          client.files.create(file=b"x", purpose="batch")
          client.chat.completions.create(model=model.id, messages=[])
          return {"id": model.id}`,
        reply: { id: 'm' },
        seen: ['GET /models/m', 'plan of 2', 'POST /files', 'POST /chat/completions'],
        result: { id: 'm' },
      },
    ],
  },
  {
    title: "Google's SDK",
    dependencies: ['google-api-python-client==2.204.1'],
    cases: [
      {
        name: 'google-api-python-client',
        imports:
          'from google.oauth2.credentials import Credentials\nfrom googleapiclient.discovery import build',
        body: `
          events = build("calendar", "v3", credentials=Credentials("none"), client_options={"api_endpoint": API}).events()
          found = events.list(calendarId="c").execute()
          events.insert(calendarId="c", body={"summary": "Hi"}).execute()
          return found`,
        reply: { items: [] },
        seen: ['GET /calendars/c/events', 'plan of 1', 'POST /calendars/c/events'],
        result: { items: [] },
      },
    ],
  },
  {
    title: 'data',
    dependencies: [
      ...['pydantic==2.14.4', 'jsonschema==4.26.0', 'marshmallow==4.4.0', 'PyYAML==6.0.5'],
      ...['beautifulsoup4==4.15.0', 'python-dateutil==4.0.0', 'arrow==1.4.0', 'pendulum==3.3.0'],
    ],
    cases: [
      {
        name: 'pydantic, jsonschema and marshmallow',
        imports: 'import jsonschema, marshmallow, pydantic',
        body: `
          schema = marshmallow.Schema.from_dict({"n": marshmallow.fields.Int()})()
          faults = list(jsonschema.Draft202012Validator({"type": "string"}).iter_errors(1))
          return schema.load({"n": "1"}) | {"m": pydantic.TypeAdapter(int).validate_json("2"), "faults": len(faults)}`,
        result: { n: 1, m: 2, faults: 1 },
      },
      {
        name: 'PyYAML and beautifulsoup4',
        imports: 'import bs4, yaml',
        body: `return yaml.load(bs4.BeautifulSoup("<p>a: [1]</p>", "html.parser").select_one("p").text, yaml.CSafeLoader)`,
        result: { a: [1] },
      },
      {
        name: 'python-dateutil, arrow and pendulum',
        imports: 'import arrow, pendulum, time\nfrom dateutil import parser, tz',
        body: `
          noon, zone = "2030-01-01T12:00Z", "Asia/Tokyo"
          times = [parser.parse(noon).astimezone(tz.gettz(zone)), arrow.get(noon).to(zone), pendulum.parse(noon).in_tz(zone)]
          nows = [arrow.now().timestamp(), pendulum.now().timestamp()]
          return {"hours": [each.hour for each in times], "off": [round(each - time.time(), 4) + 1 for each in nows]}`,
        result: { hours: [21, 21, 21], off: [1, 1] },
      },
    ],
  },
  {
    title: 'numerics',
    dependencies: ['numpy==2.4.6', 'pandas==3.1.2'],
    cases: [
      {
        name: 'numpy',
        imports: 'import numpy',
        body: `return {"trace": float(numpy.linalg.inv(numpy.eye(200) @ numpy.eye(200)).trace())}`,
        result: { trace: 200 },
      },
      {
        name: 'pandas',
        imports: 'import io, pandas',
        body: `return pandas.read_csv(io.StringIO("k,v\\na,1\\na,2")).groupby("k").v.sum().to_dict()`,
        result: { a: 3 },
      },
    ],
  },
];

export const REFUSED = [
  { module: 'psycopg', dependency: 'psycopg==3.3.11' },
  { module: 'redis', dependency: 'redis==8.2.1' },
  { module: 'paramiko', dependency: 'paramiko==5.1.0' },
  { module: 'grpc', dependency: 'grpcio==1.86.1' },
];
