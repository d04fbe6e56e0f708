import { defineConfig } from 'vite';

export default defineConfig({
  build: { chunkSizeWarningLimit: 900, rolldownOptions: { checks: { moduleLevelDirective: false } } },
});
