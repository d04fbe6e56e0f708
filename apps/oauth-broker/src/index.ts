export { startBroker } from './broker.js';
export { rotateVault } from './vault/rotation.js';
