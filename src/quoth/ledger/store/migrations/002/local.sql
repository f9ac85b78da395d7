-- Version 1 filed a routine's failure under its import path, which nothing would now clear.
DELETE FROM local WHERE name >= 'failure:quoth.' AND name < 'failure:quoth/';
