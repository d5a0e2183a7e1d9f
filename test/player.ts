// What a person does in the shipped page, the same in Chromium and in Firefox.
import type { Page as ChromiumPage } from 'playwright-core'
import type { Page as FirefoxPage } from 'puppeteer-core'
import { expect } from 'vitest'

export class Player {
  /** Playwright and Puppeteer agree on all the methods used here. */
  private readonly page: ChromiumPage

  constructor(page: ChromiumPage | FirefoxPage) {
    this.page = page as ChromiumPage
  }

  async open(url: string): Promise<void> {
    await this.page.goto(url)
  }

  async enters(): Promise<void> {
    await expect.poll(async () => ((await this.textIn('#counts')) ? 'in' : this.textIn('#door'))).toBe('in')
  }

  async reload(): Promise<void> {
    await this.page.reload()
    await this.enters()
  }

  close(): Promise<void> {
    return this.page.close()
  }

  address(): Promise<string> {
    return this.page.evaluate(() => location.href)
  }

  hasServiceWorker(): Promise<boolean> {
    return this.page.evaluate(() => navigator.serviceWorker.controller !== null)
  }

  async click(selector: string): Promise<void> {
    await this.waitFor(selector)
    await this.page.click(selector)
  }

  /** Replaces the field's text, and presses Enter. */
  async paste(selector: string, text: string): Promise<void> {
    await this.waitFor(selector)
    await this.page.focus(selector)
    await this.page.evaluate(text => {
      document.execCommand('selectAll')
      document.execCommand('insertText', false, text)
    }, text)
    await this.page.keyboard.press('Enter')
  }

  /** Waits until the field shows something. */
  async copy(selector: string): Promise<string> {
    const value = (): Promise<string> => this.page.$eval(selector, (field: HTMLInputElement) => field.value)
    await this.waitFor(selector)
    await expect.poll(value).not.toBe('')
    return value()
  }

  async reads(selector: string, text: string): Promise<void> {
    await expect.poll(() => this.textIn(selector)).toContain(text)
  }

  say(text: string): Promise<void> {
    return this.paste('#say', text)
  }

  async build(piece: 'box' | 'wall' | 'sphere' | 'cylinder' | 'cone'): Promise<void> {
    const pieces = await this.page.$$eval('#pieces button', all => all.map(({ textContent }) => textContent))
    const index = pieces.findIndex(caption => caption.toLowerCase() === piece)
    await this.click('#build-open')
    await this.click(`#pieces button:nth-child(${index + 1})`)
    await this.reads('#selection', piece)
    await this.click('#build-open')
  }

  async othersInView(): Promise<number> {
    return parseInt(await this.textIn('#counts'))
  }

  async things(): Promise<string[]> {
    return (await this.page.evaluate(() => window.vorld.look().objects.map(({ name }) => name ?? ''))).sort()
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from(await this.page.screenshot())
  }

  /** Empty unless it shows. */
  private textIn(selector: string): Promise<string> {
    return this.page.$eval(selector, (element: HTMLElement) => (element.checkVisibility() ? element.innerText : ''))
  }

  private async waitFor(selector: string): Promise<void> {
    await expect
      .poll(() => this.page.$eval(selector, element => element.checkVisibility()), { message: selector })
      .toBe(true)
  }
}
