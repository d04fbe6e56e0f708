// The build puts a copy of that module in this one's place: see scripts/copy-contracts.js.
export * from '@tokenward/contracts/channel';
