// A hidden tab gets no animation frames, and one timer a second. A worker's timers are not throttled.
// It waits for the page's answer, so that nothing piles up for a page that is busy or frozen.
onmessage = () => setTimeout(() => postMessage(null), 16);

export {};
