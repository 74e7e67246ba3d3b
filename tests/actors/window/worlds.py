"""Random worlds in which every grouping rule is at work, often on the same posters, titles and counters."""

import re
from email.utils import formatdate

from msgspec.structs import replace

from actors.window.judge import Rule
from ops.simulator.posts import GROUP, Style, Uploader
from protocol.release import DAY, HOUR, MINUTE
from tests.actors.window.harness import GROUPS, OTHER_GROUP, START, changed, flat

RULES = [Rule("pest", poster=re.compile("^pest")), Rule("pills", subject=re.compile("Cheap Pills"))]
GAPS = (10, 5 * MINUTE, 40 * MINUTE, 2 * HOUR, 4 * HOUR, 20 * HOUR, 30 * HOUR)
COUNTED = '[{}/{}] - "{}" yEnc ({{part}}/{{parts}})'.format
BARE = '"{}" yEnc ({{part}}/{{parts}})'.format


class World:
    def __init__(self, seed):
        self.uploader = Uploader(seed)
        self.random, self.titles = self.uploader.random, self.uploader.titles
        self.posters = [self.titles.poster() for _ in range(self.random.choice((1, 3, 8)))]
        # Before a group's first Date there is no frontier for undated articles to take.
        self.kept, self.dropped = [], flat(self.uploader.chatter(START - 2 * DAY, groups=tuple(GROUPS)))
        stories = [getattr(self, name) for name in dir(self) if name.startswith("tell_")]
        span = self.random.choice((HOUR, 8 * HOUR, 3 * DAY))
        for story in self.random.choices(stories, k=self.random.randint(8, 24)):
            self.at, self.poster = START + self.random.uniform(0, span), self.random.choice(self.posters)
            self.kept += flat(story() or [])

    def gap(self):
        return self.random.choice(GAPS) * self.random.uniform(0.8, 1.2)

    def post(self, files, later=0, **posting):
        posting = {"poster": self.poster, "pace": self.random.choice((20, 1, 0.02))} | posting
        return self.uploader.files(files, self.at + later, **posting).articles

    def rar_files(self, title=None, stem=None, style=None):
        title, parts = title or self.titles.episode(), self.random.randint(1, 9)
        endings = [f"part{n}.rar" for n in range(1, self.random.randint(3, 6))] + ["par2", "vol0+1.par2"]
        style = style or self.random.choice(list(Style))
        return style.templates(title, {f"{stem or title}.{ending}": parts for ending in endings})

    def tell_of_a_slow_upload(self):
        return self.post(self.rar_files(), pace=1 / self.random.choice((600, 2 * HOUR, 4 * HOUR)))

    def tell_of_re_uploads(self):
        files = self.rar_files()
        copies = [self.post(files, later) for later in (0, self.gap(), self.gap())]
        return [each for copy in copies for each in copy if self.random.random() < 0.9]

    def tell_of_re_sent_parts(self):
        delays = (0, 0, 0, 0, self.gap(), self.gap())
        return [replace(it, posted=it.posted + self.random.choice(delays)) for it in self.post(self.rar_files())]

    def tell_of_retries(self):
        articles = self.post(self.rar_files())
        some = self.random.sample(articles, 3)
        retried = [replace(it, posted=it.posted + self.gap(), message_id=f"again{it.message_id}") for it in some]
        return articles + retried + self.random.sample(articles, 3)

    def tell_of_a_crosspost(self):
        return self.post(self.rar_files(), groups=(OTHER_GROUP, GROUP, "alt.binaries.unread"))

    def tell_of_two_groups(self):
        files = self.rar_files()
        cut = self.random.randint(1, len(files) - 1)
        second = self.random.choice((files, files[cut:]))
        return self.post(files[:cut]) + self.post(second, self.gap(), groups=(OTHER_GROUP,))

    def tell_of_a_poster_and_group_per_article(self):
        articles = self.post(self.rar_files(stem=self.uploader.random_name(), style=Style.UNTITLED))
        return [replace(it, poster=self.titles.poster(), groups=(self.random.choice(GROUPS),)) for it in articles]

    def tell_of_random_names_under_one_counter(self):
        total, tag = self.random.choice((4, 6, 120)), self.random.choice(("", self.uploader.random_name() + " "))
        files = [(tag + COUNTED(n, total, self.uploader.random_name()), 3) for n in range(1, min(total, 25) + 1)]
        return self.post(files, pace=self.random.choice((5, 0.01, 0.0017)))

    def tell_of_a_random_set_that_another_posts_again(self):
        files = self.rar_files(stem=self.uploader.random_name(), style=self.random.choice((Style.UNTITLED, Style.BARE)))
        return self.post(files) + self.post(files, self.gap(), poster=self.titles.poster())

    def tell_of_a_long_random_file(self):
        return self.post([(BARE(self.uploader.random_name()), 120)], pace=20)

    def tell_of_an_album(self):
        stem, step = self.titles.gallery().replace(" ", "_"), self.random.choice((5, HOUR, 7 * HOUR))
        pictures = [self.post([(BARE(f"{stem}_{n % 11:03}.jpg"), 2)], n * step) for n in range(13)]
        sidecar = self.post([(BARE(stem + self.random.choice((".par2", "_001.par2"))), 1)], self.gap())
        return flat(*pictures, sidecar if self.random.random() < 0.6 else [])

    def tell_of_tracks(self):
        album = self.random.choice(("", f"{self.titles.person()} - "))
        files = [(COUNTED(n, 6, f"{album}{n:02} - {self.titles.phrase()}.mp3"), 2) for n in range(1, 6)]
        return self.post([*files, (COUNTED(6, 6, "folder.jpg"), 1)])

    def tell_of_discs(self):
        film = self.titles.film()
        names = [f"{film}.CD{disc}.{ending}" for disc in (1, 2) for ending in ("rar", "r00")] + ["short-sample.avi"]
        return self.post([(COUNTED(n, 5, name), 2) for n, name in enumerate(names, 1)])

    def tell_of_a_batch(self):
        total, step = self.random.choice((120, 500)), self.random.choice((5, HOUR, 2.9 * HOUR))
        books = [(COUNTED(n, total, f"{self.titles.book()}.epub"), 2) for n in range(1, self.random.randint(18, 26))]
        return flat(*(self.post([book], n * step) for n, book in enumerate(books)))

    def tell_of_sidecars(self):
        title, stem = self.titles.episode(), self.random.choice((None, "short.name"))
        names = [f"{self.random.choice((title, stem or title))}.{ending}" for ending in ("nfo", "sfv", "nzb")]
        files = [(self.random.choice((BARE(name), COUNTED(1, 1, name))), 1) for name in names]
        sidecars = [self.post([file], self.gap() * self.random.choice((-1, 1))) for file in files]
        return flat(self.post(self.rar_files(title, stem)), *sidecars)

    def tell_of_a_shared_title(self):
        title = self.titles.gallery()
        sets = [self.rar_files(title, self.titles.phrase(), Style.COUNTED) for _ in range(3)]
        return flat(*(self.post(files, n * self.gap()) for n, files in enumerate(sets)))

    def tell_of_wrong_dates(self):
        date = self.random.choice(("?", formatdate(0), "1 Jan 2099 00:00 GMT", formatdate(START - 900 * DAY)))
        return changed(self.post(self.rar_files(), pace=20), date=date)

    def tell_of_traffic(self):
        return self.uploader.rar_set(self.at, volumes=5, parts=self.random.choice((60, 400)), pace=2).articles

    def tell_of_noise(self):
        self.dropped += flat(self.uploader.noise(self.at, count=300, pace=1), self.uploader.chatter(self.at))

    def tell_of_misdated_spam(self):
        date = formatdate(START + self.random.choice((9, -900)) * DAY)
        self.dropped += changed(self.uploader.noise(self.at, count=1500, pace=100), date=date)

    def tell_of_garbage(self):
        for _ in range(4):
            self.dropped += self.post(self.rar_files(), poster="pest <pest@example.com>")
            self.dropped += self.post(self.rar_files(f"Cheap Pills {self.titles.phrase()}"))
        self.dropped += self.post([(BARE(f"{self.titles.episode()}.mkv.exe"), 3)])
