// The shipped page in Firefox, for tests. pages.ts has the same for Chromium.
import type { Page } from 'puppeteer-core'
import { expect } from 'vitest'
import type { Firefox } from '../src/testing/firefox.js'

export function textIn(page: Page, selector: string): Promise<string> {
  return page.$eval(selector, element => (element as HTMLElement).innerText)
}

export async function enteredInFirefox(page: Page): Promise<void> {
  const state = async (): Promise<string> =>
    (await page.evaluate(() => 'vorld' in window)) ? 'in' : textIn(page, '#door')
  await expect.poll(state).toBe('in')
}

export async function openWorldInFirefox(firefox: Firefox, url: string): Promise<Page> {
  const page = await firefox.newPage()
  await page.goto(url)
  await enteredInFirefox(page)
  return page
}

export async function sayInFirefox(page: Page, text: string): Promise<void> {
  await page.keyboard.press('Enter')
  await page.keyboard.type(text)
  await page.keyboard.press('Enter')
}
