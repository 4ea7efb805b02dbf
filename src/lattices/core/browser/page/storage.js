// What an origin keeps besides cookies, as JSON: its localStorage, and the IndexedDB databases that JSON can carry.

/** Logins are small. A store with more records is a cache, and its database is left for the site to build again. */
const MOST_RECORDS = 200;

const requested = (request) =>
  new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

function isJson(value) {
  if (value === null || typeof value !== "object") return typeof value !== "bigint";
  return (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) && Object.values(value).every(isJson);
}

async function savedStore(database, name) {
  const store = database.transaction(name).objectStore(name);
  const indexes = [...store.indexNames].map((each) => store.index(each)).map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
  const [keys, values] = await Promise.all([store.getAllKeys(null, MOST_RECORDS + 1), store.getAll(null, MOST_RECORDS + 1)].map(requested));
  return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, keys, values };
}

async function savedDatabase({ name, version }) {
  const database = await requested(indexedDB.open(name));
  try {
    const stores = await Promise.all([...database.objectStoreNames].map((each) => savedStore(database, each)));
    return stores.every((store) => store.keys.length <= MOST_RECORDS) && isJson(stores) ? [{ name, version, stores }] : [];
  } finally {
    database.close();
  }
}

async function saveStorage() {
  if (!location.protocol.startsWith("http") || origin === "null") return null;
  const databases = (await Promise.all((await indexedDB.databases()).map(savedDatabase))).flat();
  return { origin, local: Object.fromEntries(Object.entries(localStorage).sort()), databases };
}

async function restoreStorage({ local, databases }) {
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, value);
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, autoIncrement, indexes, keys, values } of stores) {
        const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        values.forEach((value, at) => store.put(value, keyPath === null ? keys[at] : undefined));
      }
    };
    (await requested(opening)).close();
  }
}
