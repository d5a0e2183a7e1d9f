// Patches browser-level 3.0.0, which `level` is in a browser. It has no option for durability, and by default Chromium
// reports a write before it has synced.

/** The database must be open. */
export function makeDurable(database: object): void {
  const { db } = database as { db: IDBDatabase }
  const begin = db.transaction.bind(db)
  db.transaction = (stores, mode) => begin(stores, mode, { durability: 'strict' })
}
